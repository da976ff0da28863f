import numpy as np

from numpy_sobel_mlp.nn.dense import Dense


class DenseWrongMore1(Dense):
    expected = "dense/wrong-order"

    def forward(self, x, training):
        self.x = x
        return self.params["W"] @ x + self.params["b"]

    def backward(self, dy):
        self.grads["W"] = self.x.T @ dy
        self.grads["b"] = dy.sum(axis=0)
        return dy @ self.params["W"].T


class DenseWrongMore2(Dense):
    expected = "dense/bias-not-summed"

    def forward(self, x, training):
        self.x = x
        return x @ self.params["W"] + self.params["b"]

    def backward(self, dy):
        self.grads["W"] = self.x.T @ dy
        self.grads["b"] = dy
        return dy @ self.params["W"].T


class DenseWrongMore3(Dense):
    expected = "dense/wrong-order"

    def forward(self, x, training):
        W, b = self.params["W"], self.params["b"]
        self.cache = (x, W)
        return np.array([np.dot(row, W) + b for row in x])

    def backward(self, dy):
        x, W = self.cache
        dW, db = np.zeros(W.shape), np.zeros(W.shape[1])
        for n in range(len(x)):
            dW += np.outer(x[n], dy[n])
            db += dy[n]
        self.grads.update(W=dW, b=db)
        return np.dot(W.T, dy)


class DenseWrongMore4(Dense):
    expected = "dense/bias-not-summed"

    def forward(self, x, training):
        W, b = self.params["W"], self.params["b"]
        self.cache = (x, W)
        return np.array([np.dot(row, W) + b for row in x])

    def backward(self, dy):
        x, W = self.cache
        dW, db = np.zeros(W.shape), np.zeros(W.shape[1])
        for n in range(len(x)):
            dW += np.outer(x[n], dy[n])
            db = dy[n]
        self.grads.update(W=dW, b=db)
        return np.dot(dy, W.T)
