import numpy as np

from numpy_sobel_mlp.classifiers.int8 import Int8


class Int8WrongMore1(Int8):
    expected = "int8/truncates"

    def quantise(self, weights):
        scales = np.abs(weights).max(axis=0) / 127
        scales = np.where(scales == 0, 1.0, scales)
        return (weights / scales).astype(np.int8), scales


class Int8WrongMore2(Int8):
    expected = "int8/wrong-axis"

    def quantise(self, weights):
        scales = np.abs(weights).max() / 127
        scales = np.where(scales == 0, 1.0, scales)
        return np.round(weights / scales).astype(np.int8), scales


class Int8WrongMore3(Int8):
    expected = "int8/ignores-negatives"

    def quantise(self, weights):
        scales = weights.max(axis=0) / 127
        scales = np.where(scales == 0, 1.0, scales)
        return np.round(weights / scales).astype(np.int8), scales


class Int8WrongMore4(Int8):
    expected = "int8/wrong-range"

    def quantise(self, weights):
        scales = np.abs(weights).max(axis=0) / 128
        scales = np.where(scales == 0, 1.0, scales)
        return np.round(weights / scales).astype(np.int8), scales


class Int8WrongMore5(Int8):
    expected = "int8/not-int8"

    def quantise(self, weights):
        scales = np.abs(weights).max(axis=0) / 127
        scales = np.where(scales == 0, 1.0, scales)
        return np.round(weights / scales).astype(int), scales


class Int8WrongMore6(Int8):
    expected = "int8/truncates"

    def quantise(self, weights):
        levels, scales = np.zeros(weights.shape, dtype="int8"), []
        for j, col in enumerate(weights.T):
            top = max(col.max(), -col.min())
            scales.append(top / 127.0)
            if top != 0:
                levels[:, j] = np.clip(np.floor(col / scales[-1]), -127, 127)
        return levels, np.array(scales)


class Int8WrongMore7(Int8):
    expected = "int8/wrong-axis"

    def quantise(self, weights):
        levels, scales = np.zeros(weights.shape, dtype="int8"), []
        for j, col in enumerate(weights):
            top = max(col.max(), -col.min())
            scales.append(top / 127.0)
            if top != 0:
                levels[j] = np.clip(np.rint(col / scales[-1]), -127, 127)
        return levels, np.array(scales)


class Int8WrongMore8(Int8):
    expected = "int8/ignores-negatives"

    def quantise(self, weights):
        levels, scales = np.zeros(weights.shape, dtype="int8"), []
        for j, col in enumerate(weights.T):
            top = abs(col.max())
            scales.append(top / 127.0)
            if top != 0:
                levels[:, j] = np.clip(np.rint(col / scales[-1]), -127, 127)
        return levels, np.array(scales)


class Int8WrongMore9(Int8):
    expected = "int8/wrong-range"

    def quantise(self, weights):
        levels, scales = np.zeros(weights.shape, dtype="int8"), []
        for j, col in enumerate(weights.T):
            top = max(col.max(), -col.min())
            scales.append(top / 255.0)
            if top != 0:
                levels[:, j] = np.clip(np.rint(col / scales[-1]), -127, 127)
        return levels, np.array(scales)


class Int8WrongMore10(Int8):
    expected = "int8/not-int8"

    def quantise(self, weights):
        levels, scales = np.zeros(weights.shape), []
        for j, col in enumerate(weights.T):
            top = max(col.max(), -col.min())
            scales.append(top / 127.0)
            if top != 0:
                levels[:, j] = np.clip(np.rint(col / scales[-1]), -127, 127)
        return levels, np.array(scales)
