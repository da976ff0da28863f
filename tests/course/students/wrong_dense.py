import numpy as np

from numpy_sobel_mlp import Dense


class _Forward(Dense):
    def forward(self, x, training):
        self.cache = (x, self.params["W"])
        return x @ self.params["W"] + self.params["b"]


class NoBiasForwardOnly(Dense):
    expected = "dense/no-bias"

    def forward(self, x, training):
        return np.matmul(x, self.params["W"])


class NoBiasMirrored(Dense):
    expected = "dense/no-bias"

    def forward(self, x, training):
        self.a = x
        return np.einsum("ni,io->no", x, self.params["W"])

    def backward(self, dy):
        self.grads["W"] = np.einsum("ni,no->io", self.a, dy)
        return np.einsum("no,io->ni", dy, self.params["W"])


class BiasDiscarded(Dense):
    expected = "dense/no-bias"

    def forward(self, x, training):
        self.rows = x
        out = np.array([row @ self.params["W"] for row in x])
        np.add(out, self.params["b"])
        return out

    def backward(self, dy):
        self.grads["W"], self.grads["b"] = self.rows.T @ dy, dy.sum(0)
        return dy @ self.params["W"].T


class OneOverM(_Forward):
    expected = "dense/divides-by-batch"

    def backward(self, dy):
        x, w = self.cache
        m = x.shape[0]
        self.grads["W"] = 1 / m * np.dot(x.T, dy)
        self.grads["b"] = 1 / m * np.sum(dy, axis=0)
        return np.dot(dy, w.T)


class MeanBias(_Forward):
    expected = "dense/divides-by-batch"

    def backward(self, dy):
        x, w = self.cache
        self.grads["W"], self.grads["b"] = x.T @ dy, dy.mean(axis=0)
        return dy @ w.T


class MeanOfOuters(_Forward):
    expected = "dense/divides-by-batch"

    def backward(self, dy):
        x, w = self.cache
        self.grads["W"] = np.mean([np.outer(a, g) for a, g in zip(x, dy, strict=False)], axis=0)
        self.grads["b"] = sum(dy)
        return dy @ w.T


class DwOtherWay(_Forward):
    expected = "dense/transposed"

    def backward(self, dy):
        x, w = self.cache
        self.grads["W"], self.grads["b"] = dy.T @ x, dy.sum(0)
        return dy @ w.T


class DxWithoutT(_Forward):
    expected = "dense/transposed"

    def backward(self, dy):
        x, w = self.cache
        self.grads["W"], self.grads["b"] = x.T @ dy, dy.sum(0)
        return dy.dot(w)


class OuterSwappedInPlace(_Forward):
    expected = "dense/transposed"

    def backward(self, dy):
        x, w = self.cache
        total = np.zeros(w.shape)
        for n in range(len(x)):
            total += np.outer(dy[n], x[n])
        self.grads["W"], self.grads["b"] = total, dy.sum(0)
        return dy @ w.T


class TorchHabit(Dense):
    expected = "dense/transposed"

    def forward(self, x, training):
        return x @ self.params["W"].T + self.params["b"]


class BiasAxisOne(_Forward):
    expected = "dense/bias-axis"

    def backward(self, dy):
        x, w = self.cache
        self.grads["W"], self.grads["b"] = x.T @ dy, np.sum(dy, axis=1)
        return dy @ w.T


class BiasTotalBroadcast(_Forward):
    expected = "dense/bias-axis"

    def backward(self, dy):
        x, w = self.cache
        self.grads["W"][...] = x.T @ dy
        self.grads["b"][...] = dy.sum()
        return dy @ w.T


class BiasScalar(_Forward):
    expected = "dense/bias-axis"

    def backward(self, dy):
        x, w = self.cache
        self.grads = {"W": x.T @ dy, "b": np.sum(dy)}
        return dy @ w.T


class BiasColumnKeepdims(_Forward):
    expected = "dense/bias-axis"

    def backward(self, dy):
        x, w = self.cache
        self.grads["W"], self.grads["b"] = x.T @ dy, np.sum(dy, axis=1, keepdims=True)
        return dy @ w.T
