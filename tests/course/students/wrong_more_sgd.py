import numpy as np

from numpy_sobel_mlp.nn.optimizers import SGD


class SGDWrongMore1(SGD):
    expected = "sgd/ascends"

    def update(self, param, grad):
        param += self.lr * grad


class SGDWrongMore2(SGD):
    expected = "sgd/not-in-place"

    def update(self, param, grad):
        return param - self.lr * grad


class SGDWrongMore3(SGD):
    expected = "sgd/no-learning-rate"

    def update(self, param, grad):
        param -= grad


class SGDWrongMore4(SGD):
    expected = "sgd/overwrites"

    def update(self, param, grad):
        param[:] = -self.lr * grad


class SGDWrongMore5(SGD):
    expected = "ignores-a-setting"

    def update(self, param, grad):
        param -= 0.01 * grad


class SGDWrongMore6(SGD):
    expected = "sgd/ascends"

    def update(self, param, grad):
        step = -self.lr * grad
        param[...] = param - step


class SGDWrongMore7(SGD):
    expected = "sgd/not-in-place"

    def update(self, param, grad):
        step = -self.lr * grad
        param = param + step


class SGDWrongMore8(SGD):
    expected = "sgd/no-learning-rate"

    def update(self, param, grad):
        step = np.negative(grad)
        param[...] = param + step


class SGDWrongMore9(SGD):
    expected = "sgd/overwrites"

    def update(self, param, grad):
        step = -self.lr * grad
        np.copyto(param, step)


class SGDWrongMore10(SGD):
    expected = "ignores-a-setting"

    def update(self, param, grad):
        lr = 0.1
        step = -lr * grad
        param[...] = param + step
