import numpy as np

from numpy_sobel_mlp import ReLU, Sigmoid


class AbsRelu(ReLU):
    expected = None

    def forward(self, x, training):
        self.s = np.sign(x)
        return (x + abs(x)) / 2

    def backward(self, dy):
        return dy * (self.s + 1) / 2


class ClosedAtZero(ReLU):
    expected = None

    def forward(self, x, training):
        self.shut = x < 0
        x = x.copy()
        x[self.shut] = 0
        return x

    def backward(self, dy):
        dy = dy.copy()
        dy[self.shut] = 0
        return dy


class ListRelu(ReLU):
    expected = None

    def forward(self, x, training):
        self.out = np.array([[max(0.0, v) for v in row] for row in x.tolist()])
        return self.out

    def backward(self, dy):
        return np.sign(self.out) * dy


class IndexRelu(ReLU):
    expected = None

    def forward(self, x, training):
        self.idx = np.nonzero(x > 0)
        return self.backward(x)

    def backward(self, dy):
        out = np.zeros_like(dy)
        out[self.idx] = dy[self.idx]
        return out


class PlainSigmoid(Sigmoid):
    expected = None

    def forward(self, x, training):
        self.z = x
        return 1 / (1 + np.e**-x)

    def backward(self, dy):
        s = self.forward(self.z, True)
        return (s - s * s) * dy


class TanhSigmoid(Sigmoid):
    expected = None

    def forward(self, x, training):
        self.t = np.tanh(x / 2)
        return (1 + self.t) / 2

    def backward(self, dy):
        return dy * (1 - self.t**2) / 4


class BranchSigmoid(Sigmoid):
    expected = None

    def forward(self, x, training):
        self.e = np.exp(-np.abs(x))
        return np.where(x >= 0, 1, self.e) / (1 + self.e)

    def backward(self, dy):
        return dy * self.e / (1 + self.e) ** 2


class ClippedSigmoid(Sigmoid):
    expected = None

    def forward(self, x, training):
        self.c = np.clip(x, -60, 60)
        return np.reciprocal(1 + np.exp(-self.c))

    def backward(self, dy):
        return dy / (2 + 2 * np.cosh(self.c))
