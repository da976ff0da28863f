"""Labelled images: reading them from files, downloading them, and splitting them."""

from .dataset import Dataset
from .loading import load_dataset
from .splits import Split, split_dataset

__all__ = ["Dataset", "Split", "load_dataset", "split_dataset"]
