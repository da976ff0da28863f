import copy

import numpy as np
from scipy import ndimage, special

from numpy_sobel_mlp.features.sobel import Sobel
from numpy_sobel_mlp.nn.activations import ReLU, Sigmoid
from numpy_sobel_mlp.nn.batchnorm import BatchNorm
from numpy_sobel_mlp.nn.callbacks import EarlyStopping
from numpy_sobel_mlp.nn.dense import Dense
from numpy_sobel_mlp.nn.dropout import Dropout
from numpy_sobel_mlp.nn.loss import SoftmaxCrossEntropy
from numpy_sobel_mlp.nn.optimizers import Adam


class SobelWrongUnlisted1(Sobel):
    """Returns absolute values."""

    expected = "unnamed"

    def forward(self, x, training=False):
        p = np.pad(x.astype(float), ((0, 0), (1, 1), (1, 1)), mode="reflect")
        dx = p[:, :, 2:] - p[:, :, :-2]
        dy = p[:, 2:] - p[:, :-2]
        gx = dx[:, :-2] + 2 * dx[:, 1:-1] + dx[:, 2:]
        gy = dy[:, :, :-2] + 2 * dy[:, :, 1:-1] + dy[:, :, 2:]
        return np.abs(np.stack([gx, gy], axis=1))


class SobelWrongUnlisted2(Sobel):
    """Divides both maps by 8."""

    expected = "unnamed"

    def forward(self, x, training=False):
        p = np.pad(x.astype(float), ((0, 0), (1, 1), (1, 1)), mode="reflect")
        dx = p[:, :, 2:] - p[:, :, :-2]
        dy = p[:, 2:] - p[:, :-2]
        gx = dx[:, :-2] + 2 * dx[:, 1:-1] + dx[:, 2:]
        gy = dy[:, :, :-2] + 2 * dy[:, :, 1:-1] + dy[:, :, 2:]
        return np.stack([gx, gy], axis=1) / 8


class SobelWrongUnlisted3(Sobel):
    """Clips the maps to the range of a picture."""

    expected = "unnamed"

    def forward(self, x, training=False):
        p = np.pad(x.astype(float), ((0, 0), (1, 1), (1, 1)), mode="reflect")
        dx = p[:, :, 2:] - p[:, :, :-2]
        dy = p[:, 2:] - p[:, :-2]
        gx = dx[:, :-2] + 2 * dx[:, 1:-1] + dx[:, 2:]
        gy = dy[:, :, :-2] + 2 * dy[:, :, 1:-1] + dy[:, :, 2:]
        return np.stack([gx, gy], axis=1).clip(0, 255)


class SobelWrongUnlisted4(Sobel):
    """Returns Gx twice."""

    expected = "unnamed"

    def forward(self, x, training=False):
        p = np.pad(x.astype(float), ((0, 0), (1, 1), (1, 1)), mode="reflect")
        dx = p[:, :, 2:] - p[:, :, :-2]
        dy = p[:, 2:] - p[:, :-2]
        gx = dx[:, :-2] + 2 * dx[:, 1:-1] + dx[:, 2:]
        dy[:, :, :-2] + 2 * dy[:, :, 1:-1] + dy[:, :, 2:]
        return np.stack([gx, gx], axis=1)


class SobelWrongUnlisted5(Sobel):
    """Uses Scharr's weights."""

    expected = "unnamed"

    def forward(self, x, training=False):
        k = np.outer([3, 10, 3], [-1, 0, 1])
        maps = []
        for img in x:
            img = img.astype(np.float64)
            gx = ndimage.correlate(img, k, mode="mirror")
            gy = ndimage.correlate(img, k.T, mode="mirror")
            maps.append([gx, gy])
        return np.array(maps)


class DenseWrongUnlisted6(Dense):
    """Subtracts the bias."""

    expected = "unnamed"

    def forward(self, x, training):
        self.x = x
        return x @ self.params["W"] - self.params["b"]

    def backward(self, dy):
        self.grads["W"] = self.x.T @ dy
        self.grads["b"] = dy.sum(axis=0)
        return dy @ self.params["W"].T


class DenseWrongUnlisted7(Dense):
    """Adds weight decay to dW."""

    expected = "unnamed"

    def forward(self, x, training):
        self.x = x
        return x @ self.params["W"] + self.params["b"]

    def backward(self, dy):
        self.grads["W"] = self.x.T @ dy + 0.01 * self.params["W"]
        self.grads["b"] = dy.sum(axis=0)
        return dy @ self.params["W"].T


class DenseWrongUnlisted8(Dense):
    """Reshapes x where it should transpose it."""

    expected = "unnamed"

    def forward(self, x, training):
        self.x = x
        return x @ self.params["W"] + self.params["b"]

    def backward(self, dy):
        self.grads["W"] = self.x.reshape(self.x.shape[1], -1) @ dy
        self.grads["b"] = dy.sum(axis=0)
        return dy @ self.params["W"].T


class DenseWrongUnlisted9(Dense):
    """Keeps the first batch's x for ever."""

    expected = "unnamed"

    def forward(self, x, training):
        if getattr(self, "first", None) is None:
            self.first = x
        return x @ self.params["W"] + self.params["b"]

    def backward(self, dy):
        self.grads["W"] = self.first.T @ dy
        self.grads["b"] = dy.sum(axis=0)
        return dy @ self.params["W"].T


class DenseWrongUnlisted10(Dense):
    """Divides dx by the batch size."""

    expected = "unnamed"

    def forward(self, x, training):
        self.x = x
        return x @ self.params["W"] + self.params["b"]

    def backward(self, dy):
        self.grads["W"] = self.x.T @ dy
        self.grads["b"] = dy.sum(axis=0)
        return dy @ self.params["W"].T / len(dy)


class DenseWrongUnlisted11(Dense):
    """The loop leaves out the first example."""

    expected = "unnamed"

    def forward(self, x, training):
        W, b = self.params["W"], self.params["b"]
        self.cache = (x, W)
        return np.array([np.dot(row, W) + b for row in x])

    def backward(self, dy):
        x, W = self.cache
        dW, db = np.zeros(W.shape), np.zeros(W.shape[1])
        for n in range(1, len(x)):
            dW += np.outer(x[n], dy[n])
            db += dy[n]
        self.grads.update(W=dW, b=db)
        return np.dot(dy, W.T)


class DenseWrongUnlisted12(Dense):
    """dx uses dW in the place of W."""

    expected = "unnamed"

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
        return np.dot(dy, dW.T)


class ReLUWrongUnlisted13(ReLU):
    """Multiplies dy by the sign of x."""

    expected = "unnamed"

    def forward(self, x, training):
        self.x = x
        return np.maximum(0, x)

    def backward(self, dy):
        return dy * np.sign(self.x)


class ReLUWrongUnlisted14(ReLU):
    """Caps the output at 1."""

    expected = "unnamed"

    def forward(self, x, training):
        self.x = x
        return np.clip(x, 0, 1)

    def backward(self, dy):
        return dy * (self.x > 0)


class ReLUWrongUnlisted15(ReLU):
    """Passes dy through with no gate."""

    expected = "relu/no-gate"

    def forward(self, x, training):
        self.x = x
        return np.maximum(0, x)

    def backward(self, dy):
        return dy.copy()


class ReLUWrongUnlisted16(ReLU):
    """Forward returns the step function."""

    expected = "unnamed"

    def forward(self, x, training):
        self.off = x <= 0
        self.out = np.where(self.off, 0.0, 1.0)
        return self.out

    def backward(self, dy):
        dx = dy.copy()
        dx[self.off] = 0
        return dx


class SigmoidWrongUnlisted17(Sigmoid):
    """Uses tanh's slope."""

    expected = "unnamed"

    def forward(self, x, training):
        self.y = 1 / (1 + np.exp(-x))
        return self.y

    def backward(self, dy):
        s = self.y
        return dy * (1 - s**2)


class SigmoidWrongUnlisted18(Sigmoid):
    """Brackets are missing in the slope."""

    expected = "unnamed"

    def forward(self, x, training):
        self.y = 1 / (1 + np.exp(-x))
        return self.y

    def backward(self, dy):
        s = self.y
        return dy * s * 1 - s


class SigmoidWrongUnlisted19(Sigmoid):
    """The slope is y (1 + y)."""

    expected = "unnamed"

    def forward(self, x, training):
        self.y = 1 / (1 + np.exp(-x))
        return self.y

    def backward(self, dy):
        s = self.y
        return dy * s * (1 + s)


class SoftmaxCrossEntropyWrongUnlisted20(SoftmaxCrossEntropy):
    """Adds 1 at the label."""

    expected = "unnamed"

    def forward(self, logits, labels):
        n = len(labels)
        z = logits - logits.max(axis=1, keepdims=True)
        logp = z - np.log(np.exp(z).sum(axis=1, keepdims=True))
        self.p, self.labels = np.exp(logp), labels
        return -logp[np.arange(n), labels].sum() / n

    def backward(self):
        g = self.p.copy()
        g[np.arange(len(g)), self.labels] += 1
        return g / len(g)


class SoftmaxCrossEntropyWrongUnlisted21(SoftmaxCrossEntropy):
    """Takes labels as counted from 1."""

    expected = "unnamed"

    def forward(self, logits, labels):
        n = len(labels)
        labels = labels - 1
        z = logits - logits.max(axis=1, keepdims=True)
        logp = z - np.log(np.exp(z).sum(axis=1, keepdims=True))
        self.p, self.labels = np.exp(logp), labels
        return -logp[np.arange(n), labels].sum() / n

    def backward(self):
        g = self.p.copy()
        g[np.arange(len(g)), self.labels] -= 1
        return g / len(g)


class SoftmaxCrossEntropyWrongUnlisted22(SoftmaxCrossEntropy):
    """Sets the label's entry to -1."""

    expected = "unnamed"

    def forward(self, logits, labels):
        n = len(labels)
        z = logits - logits.max(axis=1, keepdims=True)
        logp = z - np.log(np.exp(z).sum(axis=1, keepdims=True))
        self.p, self.labels = np.exp(logp), labels
        return -logp[np.arange(n), labels].sum() / n

    def backward(self):
        g = self.p.copy()
        g[np.arange(len(g)), self.labels] = -1
        return g / len(g)


class SoftmaxCrossEntropyWrongUnlisted23(SoftmaxCrossEntropy):
    """The gradient starts from the log-probabilities."""

    expected = "unnamed"

    def forward(self, logits, labels):
        n = len(labels)
        z = logits - logits.max(axis=1, keepdims=True)
        logp = z - np.log(np.exp(z).sum(axis=1, keepdims=True))
        self.p, self.labels = logp, labels
        return -logp[np.arange(n), labels].sum() / n

    def backward(self):
        g = self.p.copy()
        g[np.arange(len(g)), self.labels] -= 1
        return g / len(g)


class SoftmaxCrossEntropyWrongUnlisted24(SoftmaxCrossEntropy):
    """Only the one-hot part is divided by N."""

    expected = "unnamed"

    def forward(self, logits, labels):
        self.s = logits
        self.hot = np.eye(logits.shape[1])[labels]
        logp = special.log_softmax(logits, axis=1)
        return float(np.mean(-np.sum(self.hot * logp, axis=1)))

    def backward(self):
        p = special.softmax(self.s, axis=1)
        return p - self.hot / p.shape[0]


class AdamWrongUnlisted25(Adam):
    """The correction uses beta times t."""

    expected = "unnamed"

    def update(self, param, grad, m, v, t):
        m[:] = self.beta1 * m + (1 - self.beta1) * grad
        v[:] = self.beta2 * v + (1 - self.beta2) * grad**2
        m_hat = m / (1 - self.beta1 * t)
        v_hat = v / (1 - self.beta2 * t)
        param -= self.lr * m_hat / (np.sqrt(v_hat) + self.eps)


class AdamWrongUnlisted26(Adam):
    """Multiplies by the corrections."""

    expected = "unnamed"

    def update(self, param, grad, m, v, t):
        m[:] = self.beta1 * m + (1 - self.beta1) * grad
        v[:] = self.beta2 * v + (1 - self.beta2) * grad**2
        m_hat = m * (1 - self.beta1**t)
        v_hat = v * (1 - self.beta2**t)
        param -= self.lr * m_hat / (np.sqrt(v_hat) + self.eps)


class AdamWrongUnlisted27(Adam):
    """The step uses the raw gradient for m."""

    expected = "unnamed"

    def update(self, param, grad, m, v, t):
        m[:] = self.beta1 * m + (1 - self.beta1) * grad
        v[:] = self.beta2 * v + (1 - self.beta2) * grad**2
        m / (1 - self.beta1**t)
        v_hat = v / (1 - self.beta2**t)
        param -= self.lr * grad / (np.sqrt(v_hat) + self.eps)


class AdamWrongUnlisted28(Adam):
    """Corrects v with beta1."""

    expected = "unnamed"

    def update(self, param, grad, m, v, t):
        m[:] = self.beta1 * m + (1 - self.beta1) * grad
        v[:] = self.beta2 * v + (1 - self.beta2) * grad**2
        m_hat = m / (1 - self.beta1**t)
        v_hat = v / (1 - self.beta1**t)
        param -= self.lr * m_hat / (np.sqrt(v_hat) + self.eps)


class AdamWrongUnlisted29(Adam):
    """v averages the square of m."""

    expected = "unnamed"

    def update(self, param, grad, m, v, t):
        b1, b2 = self.beta1, self.beta2
        m += (1 - b1) * (grad - m)
        v *= b2
        v += (1 - b2) * np.square(m)
        alpha = self.lr * (1 - b2**t) ** 0.5 / (1 - b1**t)
        np.subtract(param, alpha * m / (v**0.5 + self.eps), out=param)


class BatchNormWrongUnlisted30(BatchNorm):
    """The running variance stores the standard deviation."""

    expected = "unnamed"

    def forward(self, x, training):
        buf, k = self.buffers, self.momentum
        if training:
            mu, var = x.mean(axis=0), x.var(axis=0)
            buf["mean"] = k * buf["mean"] + (1 - k) * mu
            buf["var"] = k * buf["var"] + (1 - k) * np.sqrt(var)
        else:
            mu, var = buf["mean"], buf["var"]
        self.std = np.sqrt(var + self.eps)
        self.xhat, self.mode = (x - mu) / self.std, training
        return self.params["gamma"] * self.xhat + self.params["beta"]

    def backward(self, dy):
        self.grads["gamma"] = (dy * self.xhat).sum(axis=0)
        self.grads["beta"] = dy.sum(axis=0)
        g = dy * self.params["gamma"]
        if not self.mode:
            return g / self.std
        return (g - g.mean(0) - self.xhat * (g * self.xhat).mean(0)) / self.std


class BatchNormWrongUnlisted31(BatchNorm):
    """The variance path is added."""

    expected = "unnamed"

    def forward(self, x, training):
        buf, k = self.buffers, self.momentum
        if training:
            mu, var = x.mean(axis=0), x.var(axis=0)
            buf["mean"] = k * buf["mean"] + (1 - k) * mu
            buf["var"] = k * buf["var"] + (1 - k) * var
        else:
            mu, var = buf["mean"], buf["var"]
        self.std = np.sqrt(var + self.eps)
        self.xhat, self.mode = (x - mu) / self.std, training
        return self.params["gamma"] * self.xhat + self.params["beta"]

    def backward(self, dy):
        self.grads["gamma"] = (dy * self.xhat).sum(axis=0)
        self.grads["beta"] = dy.sum(axis=0)
        g = dy * self.params["gamma"]
        if not self.mode:
            return g / self.std
        return (g - g.mean(0) + self.xhat * (g * self.xhat).mean(0)) / self.std


class BatchNormWrongUnlisted32(BatchNorm):
    """Leaves beta out."""

    expected = "unnamed"

    def forward(self, x, training):
        buf, k = self.buffers, self.momentum
        if training:
            mu, var = x.mean(axis=0), x.var(axis=0)
            buf["mean"] = k * buf["mean"] + (1 - k) * mu
            buf["var"] = k * buf["var"] + (1 - k) * var
        else:
            mu, var = buf["mean"], buf["var"]
        self.std = np.sqrt(var + self.eps)
        self.xhat, self.mode = (x - mu) / self.std, training
        return self.params["gamma"] * self.xhat

    def backward(self, dy):
        self.grads["gamma"] = (dy * self.xhat).sum(axis=0)
        self.grads["beta"] = dy.sum(axis=0)
        g = dy * self.params["gamma"]
        if not self.mode:
            return g / self.std
        return (g - g.mean(0) - self.xhat * (g * self.xhat).mean(0)) / self.std


class BatchNormWrongUnlisted33(BatchNorm):
    """dx is not divided by the spread."""

    expected = "unnamed"

    def forward(self, x, training):
        buf, k = self.buffers, self.momentum
        if training:
            mu, var = x.mean(axis=0), x.var(axis=0)
            buf["mean"] = k * buf["mean"] + (1 - k) * mu
            buf["var"] = k * buf["var"] + (1 - k) * var
        else:
            mu, var = buf["mean"], buf["var"]
        self.std = np.sqrt(var + self.eps)
        self.xhat, self.mode = (x - mu) / self.std, training
        return self.params["gamma"] * self.xhat + self.params["beta"]

    def backward(self, dy):
        self.grads["gamma"] = (dy * self.xhat).sum(axis=0)
        self.grads["beta"] = dy.sum(axis=0)
        g = dy * self.params["gamma"]
        if not self.mode:
            return g / self.std
        return g - g.mean(0) - self.xhat * (g * self.xhat).mean(0)


class BatchNormWrongUnlisted34(BatchNorm):
    """The variance path lacks its factor 2."""

    expected = "unnamed"

    def forward(self, x, training):
        mean, var = self.buffers["mean"], self.buffers["var"]
        if training:
            mean = np.sum(x, 0) / len(x)
            var = np.sum((x - mean) ** 2, 0) / len(x)
            for key, new in (("mean", mean), ("var", var)):
                self.buffers[key] += (1 - self.momentum) * (new - self.buffers[key])
        self.cache = x, mean, var, training
        norm = (x - mean) * (var + self.eps) ** -0.5
        return norm * self.params["gamma"] + self.params["beta"]

    def backward(self, dy):
        x, mean, var, training = self.cache
        N, xc = len(x), x - mean
        inv = 1 / np.sqrt(var + self.eps)
        self.grads["beta"] = np.sum(dy, 0)
        self.grads["gamma"] = np.sum(dy * xc * inv, 0)
        dnorm = dy * self.params["gamma"]
        dx = dnorm * inv
        if training:
            dvar = -0.5 * np.sum(dnorm * xc, 0) * inv**3
            dmean = -np.sum(dnorm * inv, 0) - 2 * dvar * xc.mean(0)
            dx = dx + dvar * xc / N + dmean / N
        return dx


class BatchNormWrongUnlisted35(BatchNorm):
    """dgamma uses centred but unscaled x."""

    expected = "unnamed"

    def forward(self, x, training):
        mean, var = self.buffers["mean"], self.buffers["var"]
        if training:
            mean = np.sum(x, 0) / len(x)
            var = np.sum((x - mean) ** 2, 0) / len(x)
            for key, new in (("mean", mean), ("var", var)):
                self.buffers[key] += (1 - self.momentum) * (new - self.buffers[key])
        self.cache = x, mean, var, training
        norm = (x - mean) * (var + self.eps) ** -0.5
        return norm * self.params["gamma"] + self.params["beta"]

    def backward(self, dy):
        x, mean, var, training = self.cache
        N, xc = len(x), x - mean
        inv = 1 / np.sqrt(var + self.eps)
        self.grads["beta"] = np.sum(dy, 0)
        self.grads["gamma"] = np.sum(dy * xc, 0)
        dnorm = dy * self.params["gamma"]
        dx = dnorm * inv
        if training:
            dvar = -0.5 * np.sum(dnorm * xc, 0) * inv**3
            dmean = -np.sum(dnorm * inv, 0) - 2 * dvar * xc.mean(0)
            dx = dx + dvar * 2 * xc / N + dmean / N
        return dx


class DropoutWrongUnlisted36(Dropout):
    """Draws from a normal distribution."""

    expected = "unnamed"

    def forward(self, x, training):
        if not training:
            self.mask = 1.0
            return x
        self.mask = (self.rng.standard_normal(x.shape) >= self.rate) / (1 - self.rate)
        return x * self.mask

    def backward(self, dy):
        return dy * self.mask


class DropoutWrongUnlisted37(Dropout):
    """Backward scales twice."""

    expected = "dropout/wrong-scale"

    def forward(self, x, training):
        if not training:
            self.mask = 1.0
            return x
        self.mask = (self.rng.random(x.shape) >= self.rate) / (1 - self.rate)
        return x * self.mask

    def backward(self, dy):
        return dy * self.mask / (1 - self.rate)


class DropoutWrongUnlisted38(Dropout):
    """Backward lets through only the dropped units."""

    expected = "unnamed"

    def forward(self, x, training):
        keep = 1 - self.rate
        self.kept, self.scale = np.ones(x.shape), 1
        if training:
            self.kept = self.rng.binomial(1, keep, size=x.shape)
            self.scale = 1 / keep
        return x * self.kept * self.scale

    def backward(self, dy):
        return np.where(self.kept == 0, dy * self.scale, 0)


class EarlyStoppingWrongUnlisted39(EarlyStopping):
    """An improvement only takes one off the count."""

    expected = "unnamed"

    def on_epoch_end(self, epoch, logs):
        value = logs[self.monitor]
        if self.improves(value):
            self.best = value
            self.wait = max(0, self.wait - 1)
            self.best_weights = copy.deepcopy(self.model.get_weights())
        else:
            self.wait += 1
            if self.wait >= self.patience:
                self.model.stop_training = True

    def on_train_end(self, logs=None):
        if self.restore_best_weights and self.best_weights is not None:
            self.model.set_weights(self.best_weights)


class EarlyStoppingWrongUnlisted40(EarlyStopping):
    """Keeps the first epoch's weights."""

    expected = "unnamed"

    def on_epoch_end(self, epoch, logs):
        value = logs[self.monitor]
        if self.improves(value):
            self.best = value
            self.wait = 0
            if self.best_weights is None:
                self.best_weights = copy.deepcopy(self.model.get_weights())
        else:
            self.wait += 1
            if self.wait >= self.patience:
                self.model.stop_training = True

    def on_train_end(self, logs=None):
        if self.restore_best_weights and self.best_weights is not None:
            self.model.set_weights(self.best_weights)


class EarlyStoppingWrongUnlisted41(EarlyStopping):
    """Compares the epoch number with the patience."""

    expected = "unnamed"

    def on_epoch_end(self, epoch, logs):
        now = logs.get(self.monitor)
        better = self.improves(now)
        self.wait = 0 if better else self.wait + 1
        if better:
            self.best, self.best_weights = now, self.model.get_weights()
        elif epoch >= self.patience:
            self.model.stop_training = True

    def on_train_end(self, logs=None):
        if not self.restore_best_weights or self.best_weights is None:
            return
        self.model.set_weights(self.best_weights)
