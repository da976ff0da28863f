"""The course's exercises. Each file has one: how it is watched, and its named mistakes."""

from .activations import RELU, SIGMOID
from .adam import ADAM
from .batchnorm import BATCHNORM
from .components import COMPONENTS
from .convolution import CONVOLUTION
from .correlation import CORRELATION
from .dense import DENSE
from .directions import DIRECTIONS
from .dropout import DROPOUT
from .early_stopping import EARLY_STOPPING
from .finite_differences import FINITE_DIFFERENCES
from .int8 import INT8
from .loss import LOSS
from .minmax import MINMAX
from .plateau import PLATEAU
from .sequential import SEQUENTIAL
from .sgd import SGD_STEP
from .sobel import SOBEL
from .stretch import STRETCH
from .svm import MAX_WINS, RBF_KERNEL
from .training import TRAINING

COURSE = (
    CONVOLUTION,
    SOBEL,
    MINMAX,
    FINITE_DIFFERENCES,
    DENSE,
    RELU,
    SIGMOID,
    LOSS,
    SEQUENTIAL,
    SGD_STEP,
    TRAINING,
    ADAM,
    BATCHNORM,
    DROPOUT,
    EARLY_STOPPING,
    PLATEAU,
    CORRELATION,
    RBF_KERNEL,
    MAX_WINS,
    INT8,
    DIRECTIONS,
    COMPONENTS,
    *STRETCH,
)
