"""A neural network from nothing but NumPy.

Read in this order: layer, dense, activations, loss, sequential, optimizers, training,
batchnorm, dropout, callbacks.
"""

from .activations import ReLU, Sigmoid
from .batchnorm import BatchNorm
from .callbacks import (
    Callback,
    EarlyStopping,
    History,
    ReduceLROnPlateau,
    ReestimateBatchNorm,
    WarmUpAndDecay,
)
from .dense import Dense
from .dropout import Dropout
from .layer import Array, Layer
from .loss import LabelSmoothing, SoftmaxCrossEntropy
from .optimizers import SGD, Adam
from .sequential import Sequential
from .training import Trainer, fit

__all__ = [
    "SGD",
    "Adam",
    "Array",
    "BatchNorm",
    "Callback",
    "Dense",
    "Dropout",
    "EarlyStopping",
    "History",
    "LabelSmoothing",
    "Layer",
    "ReLU",
    "ReduceLROnPlateau",
    "ReestimateBatchNorm",
    "Sequential",
    "Sigmoid",
    "SoftmaxCrossEntropy",
    "Trainer",
    "WarmUpAndDecay",
    "fit",
]
