import copy

import numpy as np

from numpy_sobel_mlp.nn.dropout import Dropout


class DropoutWrongMore1(Dropout):
    expected = "dropout/wrong-scale"

    def forward(self, x, training):
        if not training:
            self.mask = 1.0
            return x
        self.mask = (self.rng.random(x.shape) >= self.rate) / self.rate
        return x * self.mask

    def backward(self, dy):
        return dy * self.mask


class DropoutWrongMore2(Dropout):
    expected = "dropout/shared-mask"

    def forward(self, x, training):
        if not training:
            self.mask = 1.0
            return x
        self.mask = (self.rng.random(x.shape[1]) >= self.rate) / (1 - self.rate)
        return x * self.mask

    def backward(self, dy):
        return dy * self.mask


class DropoutWrongMore3(Dropout):
    expected = "dropout/same-mask"

    def forward(self, x, training):
        if not training:
            self.mask = 1.0
            return x
        if getattr(self, "u", np.empty(0)).shape != x.shape:
            self.u = self.rng.random(x.shape)
        self.mask = (self.u >= self.rate) / (1 - self.rate)
        return x * self.mask

    def backward(self, dy):
        return dy * self.mask


class DropoutWrongMore4(Dropout):
    expected = "dropout/own-generator"

    def forward(self, x, training):
        if not training:
            self.mask = 1.0
            return x
        self.mask = (np.random.rand(*x.shape) >= self.rate) / (1 - self.rate)  # noqa: NPY002
        return x * self.mask

    def backward(self, dy):
        return dy * self.mask


class DropoutWrongMore5(Dropout):
    expected = "dropout/scaled-at-test"

    def forward(self, x, training):
        if not training:
            self.mask = 1.0
            return x * (1 - self.rate)
        self.mask = (self.rng.random(x.shape) >= self.rate) / (1 - self.rate)
        return x * self.mask

    def backward(self, dy):
        return dy * self.mask


class DropoutWrongMore6(Dropout):
    expected = "dropout/backward-unmasked"

    def forward(self, x, training):
        if not training:
            self.mask = 1.0
            return x
        self.mask = (self.rng.random(x.shape) >= self.rate) / (1 - self.rate)
        return x * self.mask

    def backward(self, dy):
        return dy


class DropoutWrongMore7(Dropout):
    expected = "dropout/wrong-scale"

    def forward(self, x, training):
        keep = 1 - self.rate
        self.kept, self.scale = np.ones(x.shape), 1
        if training:
            self.kept = self.rng.binomial(1, keep, size=x.shape)
            self.scale = 1 + self.rate
        return x * self.kept * self.scale

    def backward(self, dy):
        return np.where(self.kept, dy * self.scale, 0)


class DropoutWrongMore8(Dropout):
    expected = "dropout/shared-mask"

    def forward(self, x, training):
        keep = 1 - self.rate
        self.kept, self.scale = np.ones(x.shape), 1
        if training:
            self.kept = self.rng.binomial(1, keep, size=(len(x), 1))
            self.scale = 1 / keep
        return x * self.kept * self.scale

    def backward(self, dy):
        return np.where(self.kept, dy * self.scale, 0)


class DropoutWrongMore9(Dropout):
    expected = "dropout/same-mask"

    def forward(self, x, training):
        keep = 1 - self.rate
        self.kept, self.scale = np.ones(x.shape), 1
        if training:
            self.kept = copy.deepcopy(self.rng).binomial(1, keep, size=x.shape)
            self.scale = 1 / keep
        return x * self.kept * self.scale

    def backward(self, dy):
        return np.where(self.kept, dy * self.scale, 0)


class DropoutWrongMore10(Dropout):
    expected = "dropout/own-generator"

    def forward(self, x, training):
        keep = 1 - self.rate
        self.kept, self.scale = np.ones(x.shape), 1
        if training:
            self.kept = np.random.default_rng().binomial(1, keep, size=x.shape)
            self.scale = 1 / keep
        return x * self.kept * self.scale

    def backward(self, dy):
        return np.where(self.kept, dy * self.scale, 0)


class DropoutWrongMore11(Dropout):
    expected = "dropout/scaled-at-test"

    def forward(self, x, training):
        keep = 1 - self.rate
        self.kept, self.scale = np.ones(x.shape), 1 / keep
        if training:
            self.kept = self.rng.binomial(1, keep, size=x.shape)
            self.scale = 1 / keep
        return x * self.kept * self.scale

    def backward(self, dy):
        return np.where(self.kept, dy * self.scale, 0)


class DropoutWrongMore12(Dropout):
    expected = "dropout/backward-unmasked"

    def forward(self, x, training):
        keep = 1 - self.rate
        self.kept, self.scale = np.ones(x.shape), 1
        if training:
            self.kept = self.rng.binomial(1, keep, size=x.shape)
            self.scale = 1 / keep
        return x * self.kept * self.scale

    def backward(self, dy):
        return dy * self.scale
