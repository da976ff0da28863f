import numpy as np
from scipy import special

from numpy_sobel_mlp.nn.activations import Sigmoid


class SigmoidWrongOdd1(Sigmoid):
    expected = "sigmoid/derivative-of-input"

    def forward(self, x, training):
        self.y = 1 / (1 + np.exp(-x))
        self.x = x
        return self.y

    def backward(self, dy):
        return dy * (self.x - self.x**2)


class SigmoidWrongOdd2(Sigmoid):
    expected = "changes-its-input"

    def forward(self, x, training):
        self.y = 1 / (1 + np.exp(-x))
        return self.y

    def backward(self, dy):
        s = self.y
        dy *= s
        return dy * (1 - s)


class SigmoidWrongOdd3(Sigmoid):
    expected = "ignores-upstream"

    def forward(self, x, training):
        self.z = x
        return special.expit(x)

    def backward(self, dy):
        slope = special.expit(self.z) * special.expit(-self.z)
        return slope.astype(np.float32)


class SigmoidWrongOdd4(Sigmoid):
    expected = "sigmoid/derivative-of-input"

    def forward(self, x, training):
        self.z = x
        return special.expit(x)

    def backward(self, dy):
        slope = special.expit(self.z) * (1 - self.z)
        return np.multiply(slope, dy)
