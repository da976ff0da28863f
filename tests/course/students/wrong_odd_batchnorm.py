import numpy as np

from numpy_sobel_mlp.nn.batchnorm import BatchNorm


class BatchNormWrongOdd1(BatchNorm):
    expected = "batchnorm/momentum-reversed"

    def forward(self, x, training):
        buf, k = self.buffers, self.momentum
        if training:
            mu, var = x.mean(axis=0), x.var(axis=0)
            buf["mean"] = k * buf["mean"] + (1 - k) * mu
            buf["var"] = (1 - k) * buf["var"] + k * var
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


class BatchNormWrongOdd2(BatchNorm):
    expected = "batchnorm/buffers-not-updated"

    def forward(self, x, training):
        buf, k = dict(self.buffers), self.momentum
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
        return (g - g.mean(0) - self.xhat * (g * self.xhat).mean(0)) / self.std


class BatchNormWrongOdd3(BatchNorm):
    expected = "batchnorm/batch-statistics-at-test"

    def forward(self, x, training):
        buf, k = self.buffers, self.momentum
        if training:
            mu, var = x.mean(axis=0), x.var(axis=0)
            buf["mean"] = k * buf["mean"] + (1 - k) * mu
            buf["var"] = k * buf["var"] + (1 - k) * var
        else:
            mu, var = buf["mean"], x.var(axis=0)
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


class BatchNormWrongOdd4(BatchNorm):
    expected = "batchnorm/no-gamma"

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
            return dy / self.std
        return (g - g.mean(0) - self.xhat * (g * self.xhat).mean(0)) / self.std


class BatchNormWrongOdd5(BatchNorm):
    expected = "batchnorm/wrong-axis"

    def forward(self, x, training):
        buf, k = self.buffers, self.momentum
        if training:
            mu, var = x.mean(axis=0), x.var()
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
        return (g - g.mean(0) - self.xhat * (g * self.xhat).mean(0)) / self.std


class BatchNormWrongOdd6(BatchNorm):
    expected = "batchnorm/unbiased-variance"

    def forward(self, x, training):
        buf, k = self.buffers, self.momentum
        if training:
            mu, var = x.mean(axis=0), np.diag(np.atleast_2d(np.cov(x.T)))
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
        return (g - g.mean(0) - self.xhat * (g * self.xhat).mean(0)) / self.std


class BatchNormWrongOdd7(BatchNorm):
    expected = "batchnorm/no-mean-path"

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
        return (g - self.xhat * (g * self.xhat).mean(0)) / self.std


class BatchNormWrongOdd8(BatchNorm):
    expected = "batchnorm/eps-outside-root"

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
        inv = 1 / (np.sqrt(var) + self.eps)
        self.grads["beta"] = np.sum(dy, 0)
        self.grads["gamma"] = np.sum(dy * xc * inv, 0)
        dnorm = dy * self.params["gamma"]
        dx = dnorm * inv
        if training:
            dvar = -0.5 * np.sum(dnorm * xc, 0) * inv**3
            dmean = -np.sum(dnorm * inv, 0) - 2 * dvar * xc.mean(0)
            dx = dx + dvar * 2 * xc / N + dmean / N
        return dx


class BatchNormWrongOdd9(BatchNorm):
    expected = "batchnorm/eps-outside-root"

    def forward(self, x, training):
        mean, var = self.buffers["mean"], self.buffers["var"]
        if training:
            mean = np.sum(x, 0) / len(x)
            var = np.sum((x - mean) ** 2, 0) / len(x)
            for key, new in (("mean", mean), ("var", var)):
                self.buffers[key] += (1 - self.momentum) * (new - self.buffers[key])
        self.cache = x, mean, var, training
        norm = (x - mean) / (var**0.5 + self.eps)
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
            dx = dx + dvar * 2 * xc / N + dmean / N
        return dx


class BatchNormWrongOdd10(BatchNorm):
    expected = "batchnorm/no-variance-path"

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
            dx = dx + dmean / N
        return dx


class BatchNormWrongOdd11(BatchNorm):
    expected = "batchnorm/no-mean-path"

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
            dmean = -2 * dvar * xc.mean(0)
            dx = dx + dvar * 2 * xc / N + dmean / N
        return dx


class BatchNormWrongOdd12(BatchNorm):
    expected = "batchnorm/constant-statistics"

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
            dx + dvar * 2 * xc / N + dmean / N
        return dx


class BatchNormWrongOdd13(BatchNorm):
    expected = "batchnorm/no-gamma"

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
            dvar = -0.5 * np.sum(dy * xc, 0) * inv**3
            dmean = -np.sum(dnorm * inv, 0) - 2 * dvar * xc.mean(0)
            dx = dx + dvar * 2 * xc / N + dmean / N
        return dx


class BatchNormWrongOdd14(BatchNorm):
    expected = "batchnorm/dgamma-from-input"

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
        self.grads["gamma"] = np.diag(x.T @ dy).copy()
        dnorm = dy * self.params["gamma"]
        dx = dnorm * inv
        if training:
            dvar = -0.5 * np.sum(dnorm * xc, 0) * inv**3
            dmean = -np.sum(dnorm * inv, 0) - 2 * dvar * xc.mean(0)
            dx = dx + dvar * 2 * xc / N + dmean / N
        return dx


class BatchNormWrongOdd15(BatchNorm):
    expected = "batchnorm/unbiased-variance"

    def forward(self, x, training):
        mean, var = self.buffers["mean"], self.buffers["var"]
        if training:
            mean = np.sum(x, 0) / len(x)
            var = np.sum((x - mean) ** 2, 0) / (len(x) - 1)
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
            dx = dx + dvar * 2 * xc / N + dmean / N
        return dx


class BatchNormWrongOdd16(BatchNorm):
    expected = "batchnorm/momentum-reversed"

    def forward(self, x, training):
        mean, var = self.buffers["mean"], self.buffers["var"]
        if training:
            mean = np.sum(x, 0) / len(x)
            var = np.sum((x - mean) ** 2, 0) / len(x)
            for key, new in (("mean", mean), ("var", var)):
                self.buffers[key] += self.momentum * (new - self.buffers[key])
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
            dx = dx + dvar * 2 * xc / N + dmean / N
        return dx


class BatchNormWrongOdd17(BatchNorm):
    expected = "batchnorm/buffers-not-updated"

    def forward(self, x, training):
        mean, var = self.buffers["mean"], self.buffers["var"]
        if training:
            mean = np.sum(x, 0) / len(x)
            var = np.sum((x - mean) ** 2, 0) / len(x)
            for key, new in (("mean", mean),):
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
            dx = dx + dvar * 2 * xc / N + dmean / N
        return dx
