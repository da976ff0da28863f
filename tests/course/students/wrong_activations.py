import numpy as np

from numpy_sobel_mlp import ReLU, Sigmoid


class ReluOfDy(ReLU):
    expected = "relu/masks-on-upstream"

    def forward(self, x, training):
        return np.maximum(0, x)

    def backward(self, dy):
        return np.maximum(0, dy)


class CopyAndZero(ReLU):
    expected = "relu/masks-on-upstream"

    def forward(self, x, training):
        self.z = x
        return np.where(x > 0, x, 0.0)

    def backward(self, dy):
        dz = np.array(dy, copy=True)
        dz[dz <= 0] = 0
        return dz


class LoopOnDy(ReLU):
    expected = "relu/masks-on-upstream"

    def forward(self, x, training):
        return x * (x > 0)

    def backward(self, dy):
        return np.array([[g if g > 0 else 0.0 for g in row] for row in dy])


class OutputAtLeastZero(ReLU):
    expected = "relu/mask-always-open"

    def forward(self, x, training):
        self.out = np.maximum(x, 0)
        return self.out

    def backward(self, dy):
        return dy * (self.out >= 0)


class ZeroWhereOutputNegative(ReLU):
    expected = "relu/mask-always-open"

    def forward(self, x, training):
        self.h = x.copy()
        self.h[self.h < 0] = 0
        return self.h

    def backward(self, dy):
        dx = dy.copy()
        dx[self.h < 0] = 0
        return dx


class HeavisideOfOutput(ReLU):
    expected = "relu/mask-always-open"

    def forward(self, x, training):
        x = np.clip(x, 0, None)
        self.slope = np.heaviside(x, 1)
        return x

    def backward(self, dy):
        return self.slope * dy


class CachedInput(Sigmoid):
    expected = "sigmoid/derivative-of-input"

    def forward(self, x, training):
        self.cache = x
        return 1 / (1 + np.exp(-x))

    def backward(self, dy):
        s = self.cache
        return dy * s * (1 - s)


class PrimeHelper(Sigmoid):
    expected = "sigmoid/derivative-of-input"

    def prime(self, a):
        return a - a**2

    def forward(self, x, training):
        self.z = x.copy()
        return 0.5 + 0.5 * np.tanh(x / 2)

    def backward(self, dy):
        return np.multiply(self.prime(self.z), dy)


class SlopeInForward(Sigmoid):
    expected = "sigmoid/derivative-of-input"

    def __init__(self):
        super().__init__()
        self.local = None

    def forward(self, x, training):
        self.local = x * (1.0 - x)
        return np.exp(-np.logaddexp(0, -x))

    def backward(self, dy):
        return self.local * dy
