import numpy as np

from numpy_sobel_mlp.nn.activations import ReLU


class ReLUWrongOdd1(ReLU):
    expected = "relu/masks-on-upstream"

    def forward(self, x, training):
        self.x = x
        return np.maximum(0, x)

    def backward(self, dy):
        return self.forward(dy, True)


class ReLUWrongOdd2(ReLU):
    expected = "relu/mask-always-open"

    def forward(self, x, training):
        self.x = x.clip(min=0)
        return np.maximum(0, x)

    def backward(self, dy):
        return dy * np.heaviside(self.x, 1)


class ReLUWrongOdd3(ReLU):
    expected = "changes-its-input"

    def forward(self, x, training):
        self.x = x
        return np.maximum(0, x, out=x)

    def backward(self, dy):
        return dy * (self.x > 0)


class ReLUWrongOdd4(ReLU):
    expected = "ignores-upstream"

    def forward(self, x, training):
        self.x = x
        return np.maximum(0, x)

    def backward(self, dy):
        return (np.sign(self.x) + 1) / 2


class ReLUWrongOdd5(ReLU):
    expected = "changes-its-input"

    def forward(self, x, training):
        self.off = x <= 0
        self.out = np.where(self.off, 0.0, x)
        return self.out

    def backward(self, dy):
        dx = dy[:]
        dx[self.off] = 0
        return dx


class ReLUWrongOdd6(ReLU):
    expected = "relu/mask-always-open"

    def forward(self, x, training):
        self.off = x <= 0
        self.out = np.where(self.off, 0.0, x)
        return self.out

    def backward(self, dy):
        dx = dy.copy()
        dx[self.out < 0] = 0
        return dx


class ReLUWrongOdd7(ReLU):
    expected = "relu/masks-on-upstream"

    def forward(self, x, training):
        self.off = x <= 0
        self.out = np.where(self.off, 0.0, x)
        return self.out

    def backward(self, dy):
        dx = dy.copy()
        dx[self.off | (dx < 0)] = 0
        return dx
