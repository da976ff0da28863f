import numpy as np

from numpy_sobel_mlp.nn.activations import ReLU


class ReLUWrongMore1(ReLU):
    expected = "relu/scales-by-input"

    def forward(self, x, training):
        self.x = x
        return np.maximum(0, x)

    def backward(self, dy):
        return dy * np.maximum(0, self.x)


class ReLUWrongMore2(ReLU):
    expected = "relu/wrong-side"

    def forward(self, x, training):
        self.x = x
        return np.maximum(0, x)

    def backward(self, dy):
        return dy * (self.x < 0)


class ReLUWrongMore3(ReLU):
    expected = "matrix-product"

    def forward(self, x, training):
        self.x = x
        return np.maximum(0, x)

    def backward(self, dy):
        return dy @ (self.x > 0)


class ReLUWrongMore4(ReLU):
    expected = "relu/scales-by-input"

    def forward(self, x, training):
        self.off = x <= 0
        self.out = np.where(self.off, 0.0, x)
        return self.out

    def backward(self, dy):
        dx = dy * self.out
        dx[self.off] = 0
        return dx


class ReLUWrongMore5(ReLU):
    expected = "relu/wrong-side"

    def forward(self, x, training):
        self.off = x > 0
        self.out = np.where(self.off, 0.0, x)
        return self.out

    def backward(self, dy):
        dx = dy.copy()
        dx[self.off] = 0
        return dx


class ReLUWrongMore6(ReLU):
    expected = "matrix-product"

    def forward(self, x, training):
        self.off = x <= 0
        self.out = np.where(self.off, 0.0, x)
        return self.out

    def backward(self, dy):
        dx = np.dot(dy, (~self.off).T)
        return dx
