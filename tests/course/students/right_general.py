import numpy as np

from numpy_sobel_mlp import Dense, ReLU, Sigmoid


class _Remembers:
    def remember(self, **things):
        self.memory = things


class WithMixin(_Remembers, Dense):
    expected = None

    def forward(self, inputs, training=True):
        self.remember(inputs=inputs)
        return inputs @ self.W_now + self.params["b"]

    @property
    def W_now(self):
        return self.params["W"]

    def backward(self, grad_out):
        self.dW, self.db = self.memory["inputs"].T @ grad_out, grad_out.sum(0)
        self.grads["W"], self.grads["b"] = self.dW, self.db
        return grad_out @ self.W_now.T


class ChattyRelu(ReLU):
    expected = None

    def forward(self, x, *args, **kwargs):
        print("forward", x.shape)
        self.x_ = x
        return np.fmax(x, 0)

    def backward(self, dy):
        assert dy.shape == self.x_.shape
        return dy * (self.x_ > 0)


class ClosureSigmoid(Sigmoid):
    expected = None

    def forward(self, x, training):
        y = np.exp(-np.logaddexp(0, -x))
        self.pullback = lambda g: g * y * (1 - y)
        return y

    def backward(self, dy):
        return self.pullback(dy)


class OwnHeInit(Dense):
    expected = None

    def __init__(self, n_in, n_out, rng):
        super().__init__(n_in, n_out, rng)
        self.params["W"] = rng.normal(0, (2 / n_in) ** 0.5, (n_in, n_out))
        self.tape = []

    def forward(self, x, training):
        self.tape = [x.copy()]
        y = x.dot(self.params["W"])
        return y + np.tile(self.params["b"], (len(x), 1))

    def backward(self, dy):
        self.grads = {"b": dy.sum(0), "W": self.tape[-1].T.dot(dy)}
        return dy.dot(self.params["W"].T)
