import numpy as np

from numpy_sobel_mlp.nn.dense import Dense


class DenseWrongOdd1(Dense):
    expected = "dense/divides-by-batch"

    def forward(self, x, training):
        self.x = x
        return x @ self.params["W"] + self.params["b"]

    def backward(self, dy):
        self.grads["W"] = self.x.T @ dy
        self.grads["b"] = np.average(dy, axis=0)
        return dy @ self.params["W"].T


class DenseWrongOdd2(Dense):
    expected = "dense/divides-by-batch"

    def forward(self, x, training):
        self.x = x
        return x @ self.params["W"] + self.params["b"]

    def backward(self, dy):
        self.grads["W"] = (self.x[:, :, None] * dy[:, None, :]).mean(0)
        self.grads["b"] = dy.sum(axis=0)
        return dy @ self.params["W"].T


class DenseWrongOdd3(Dense):
    expected = "dense/transposed"

    def forward(self, x, training):
        self.x = x
        return x @ self.params["W"] + self.params["b"]

    def backward(self, dy):
        self.grads["W"] = np.einsum("ni,no->oi", self.x, dy)
        self.grads["b"] = dy.sum(axis=0)
        return dy @ self.params["W"].T


class DenseWrongOdd4(Dense):
    expected = "dense/bias-axis"

    def forward(self, x, training):
        self.x = x
        return x @ self.params["W"] + self.params["b"]

    def backward(self, dy):
        self.grads["W"] = self.x.T @ dy
        self.grads["b"] = np.full(dy.shape[1], dy.sum())
        return dy @ self.params["W"].T


class DenseWrongOdd5(Dense):
    expected = "gradients-accumulate"

    def forward(self, x, training):
        self.x = x
        return x @ self.params["W"] + self.params["b"]

    def backward(self, dy):
        self.grads["W"] = self.x.T @ dy
        self.grads["b"] = self.grads["b"] + dy.sum(axis=0)
        return dy @ self.params["W"].T


class DenseWrongOdd6(Dense):
    expected = "wrong-key"

    def forward(self, x, training):
        self.x = x
        return x @ self.params["W"] + self.params["b"]

    def backward(self, dy):
        self.grads["W"] = self.x.T @ dy
        self.grads["bias"] = dy.sum(axis=0)
        return dy @ self.params["W"].T


class DenseWrongOdd7(Dense):
    expected = "updates-in-backward"

    def forward(self, x, training):
        self.x = x
        return x @ self.params["W"] + self.params["b"]

    def backward(self, dy):
        self.grads["W"] = self.x.T @ dy
        self.grads["b"] = dy.sum(axis=0)
        self.params["b"] = self.params["b"] - 1e-3 * self.grads["b"]
        return dy @ self.params["W"].T


class DenseWrongOdd8(Dense):
    expected = "misplaced-method"

    def forward(self, x, training):
        self.x = x
        return x @ self.params["W"] + self.params["b"]

    def backwards(self, dy):
        self.grads["W"] = self.x.T @ dy
        self.grads["b"] = dy.sum(axis=0)
        return dy @ self.params["W"].T


class DenseWrongOdd9(Dense):
    expected = "elementwise-product"

    def forward(self, x, training):
        self.x = x
        return x @ self.params["W"] + self.params["b"]

    def backward(self, dy):
        self.grads["W"] = self.x.T @ dy
        self.grads["b"] = dy.sum(axis=0)
        return np.multiply(dy, self.params["W"].T)


class DenseWrongOdd10(Dense):
    expected = "dense/no-bias"

    def forward(self, x, training):
        self.x = x
        y = x @ self.params["W"]
        np.add(y, self.params["b"])
        return y

    def backward(self, dy):
        self.grads["W"] = self.x.T @ dy
        self.grads["b"] = dy.sum(axis=0)
        return dy @ self.params["W"].T


class DenseWrongOdd11(Dense):
    expected = "dense/divides-by-batch"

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
        self.grads.update(W=dW / 128, b=db / 128)
        return np.dot(dy, W.T)


class DenseWrongOdd12(Dense):
    expected = "dense/transposed"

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
        return np.dot(dy, W)


class DenseWrongOdd13(Dense):
    expected = "wrong-key"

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
        self.grads = {"dW": dW, "db": db}
        return np.dot(dy, W.T)


class DenseWrongOdd14(Dense):
    expected = "returns-nothing"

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
        self.dx = np.dot(dy, W.T)


class DenseWrongOdd15(Dense):
    expected = "gradients-accumulate"

    def forward(self, x, training):
        W, b = self.params["W"], self.params["b"]
        self.cache = (x, W)
        return np.array([np.dot(row, W) + b for row in x])

    def backward(self, dy):
        x, W = self.cache
        dW, db = self.grads["W"], np.zeros(W.shape[1])
        for n in range(len(x)):
            dW += np.outer(x[n], dy[n])
            db += dy[n]
        self.grads.update(W=dW, b=db)
        return np.dot(dy, W.T)


class DenseWrongOdd16(Dense):
    expected = "not-started"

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
        raise NotImplementedError("dx still to do")


class DenseWrongOdd17(Dense):
    expected = "gradients-accumulate"

    def __init__(self, n_in, n_out, rng):
        super().__init__(n_in, n_out, rng)
        self.dW = np.zeros((n_in, n_out))

    def forward(self, x, training):
        self.x = x.astype(np.float32)
        return self.x @ self.params["W"] + self.params["b"]

    def backward(self, dy):
        self.dW += self.x.T @ dy
        self.grads["W"] = self.dW
        self.grads["b"] = np.ones(len(dy), np.float32) @ dy
        return dy @ self.params["W"].T


class DenseWrongOdd18(Dense):
    expected = "wrong-key"

    def __init__(self, n_in, n_out, rng):
        super().__init__(n_in, n_out, rng)
        self.dW = np.zeros((n_in, n_out))

    def forward(self, x, training):
        self.x = x.astype(np.float32)
        return self.x @ self.params["W"] + self.params["b"]

    def backward(self, dy):
        self.dW = self.x.T @ dy
        self.grads["b"] = np.ones(len(dy), np.float32) @ dy
        return dy @ self.params["W"].T
