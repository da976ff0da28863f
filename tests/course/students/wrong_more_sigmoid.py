import numpy as np
from scipy import special

from numpy_sobel_mlp.nn.activations import Sigmoid


class SigmoidWrongMore1(Sigmoid):
    expected = "sigmoid/applied-twice"

    def forward(self, x, training):
        self.y = 1 / (1 + np.exp(-x))
        return self.y

    def backward(self, dy):
        s = 1 / (1 + np.exp(-self.y))
        return dy * s * (1 - s)


class SigmoidWrongMore2(Sigmoid):
    expected = "sigmoid/slope-of-upstream"

    def forward(self, x, training):
        self.y = 1 / (1 + np.exp(-x))
        return self.y

    def backward(self, dy):
        s = 1 / (1 + np.exp(-dy))
        return dy * s * (1 - s)


class SigmoidWrongMore3(Sigmoid):
    expected = "sigmoid/mirrored"

    def forward(self, x, training):
        self.y = 1 / (1 + np.exp(x))
        return self.y

    def backward(self, dy):
        s = self.y
        return dy * s * (1 - s)


class SigmoidWrongMore4(Sigmoid):
    expected = "matrix-product"

    def forward(self, x, training):
        self.y = 1 / (1 + np.exp(-x))
        return self.y

    def backward(self, dy):
        s = self.y
        return dy @ (s * (1 - s))


class SigmoidWrongMore5(Sigmoid):
    expected = "sigmoid/applied-twice"

    def forward(self, x, training):
        self.z = special.expit(x)
        return special.expit(x)

    def backward(self, dy):
        slope = special.expit(self.z) * special.expit(-self.z)
        return np.multiply(slope, dy)


class SigmoidWrongMore6(Sigmoid):
    expected = "sigmoid/slope-of-upstream"

    def forward(self, x, training):
        self.z = x
        return special.expit(x)

    def backward(self, dy):
        slope = special.expit(dy) * special.expit(-dy)
        return slope


class SigmoidWrongMore7(Sigmoid):
    expected = "sigmoid/mirrored"

    def forward(self, x, training):
        self.z = x
        return np.exp(-x) / (1 + np.exp(-x))

    def backward(self, dy):
        slope = special.expit(self.z) * special.expit(-self.z)
        return np.multiply(slope, dy)


class SigmoidWrongMore8(Sigmoid):
    expected = "matrix-product"

    def forward(self, x, training):
        self.z = x
        return special.expit(x)

    def backward(self, dy):
        slope = special.expit(self.z) * special.expit(-self.z)
        return np.dot(slope.T, dy)
