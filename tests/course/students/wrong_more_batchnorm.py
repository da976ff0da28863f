import numpy as np

from numpy_sobel_mlp.nn.batchnorm import BatchNorm


class BatchNormWrongMore1(BatchNorm):
    expected = "batchnorm/no-eps"

    def forward(self, x, training):
        buf, k = self.buffers, self.momentum
        if training:
            mu, var = x.mean(axis=0), x.var(axis=0)
            buf["mean"] = k * buf["mean"] + (1 - k) * mu
            buf["var"] = k * buf["var"] + (1 - k) * var
        else:
            mu, var = buf["mean"], buf["var"]
        self.std = np.sqrt(var)
        self.xhat, self.mode = (x - mu) / self.std, training
        return self.params["gamma"] * self.xhat + self.params["beta"]

    def backward(self, dy):
        self.grads["gamma"] = (dy * self.xhat).sum(axis=0)
        self.grads["beta"] = dy.sum(axis=0)
        g = dy * self.params["gamma"]
        if not self.mode:
            return g / self.std
        return (g - g.mean(0) - self.xhat * (g * self.xhat).mean(0)) / self.std


class BatchNormWrongMore2(BatchNorm):
    expected = "batchnorm/no-root"

    def forward(self, x, training):
        buf, k = self.buffers, self.momentum
        if training:
            mu, var = x.mean(axis=0), x.var(axis=0)
            buf["mean"] = k * buf["mean"] + (1 - k) * mu
            buf["var"] = k * buf["var"] + (1 - k) * var
        else:
            mu, var = buf["mean"], buf["var"]
        self.std = var + self.eps
        self.xhat, self.mode = (x - mu) / self.std, training
        return self.params["gamma"] * self.xhat + self.params["beta"]

    def backward(self, dy):
        self.grads["gamma"] = (dy * self.xhat).sum(axis=0)
        self.grads["beta"] = dy.sum(axis=0)
        g = dy * self.params["gamma"]
        if not self.mode:
            return g / self.std
        return (g - g.mean(0) - self.xhat * (g * self.xhat).mean(0)) / self.std


class BatchNormWrongMore3(BatchNorm):
    expected = "batchnorm/buffers-overwritten"

    def forward(self, x, training):
        buf, _k = self.buffers, self.momentum
        if training:
            mu, var = x.mean(axis=0), x.var(axis=0)
            buf["mean"] = mu
            buf["var"] = var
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


class BatchNormWrongMore4(BatchNorm):
    expected = "batchnorm/updates-at-test"

    def forward(self, x, training):
        buf, k = self.buffers, self.momentum
        if training:
            mu, var = x.mean(axis=0), x.var(axis=0)
            buf["mean"] = k * buf["mean"] + (1 - k) * mu
            buf["var"] = k * buf["var"] + (1 - k) * var
        else:
            mu, var = buf["mean"], buf["var"]
        if not training:
            buf["mean"] = k * buf["mean"] + (1 - k) * x.mean(0)
            buf["var"] = k * buf["var"] + (1 - k) * x.var(0)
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


class BatchNormWrongMore5(BatchNorm):
    expected = "ignores-a-setting"

    def forward(self, x, training):
        buf, k = self.buffers, 0.99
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


class BatchNormWrongMore6(BatchNorm):
    expected = "batchnorm/divides-by-batch"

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
        self.grads["gamma"] = (dy * self.xhat).mean(axis=0)
        self.grads["beta"] = dy.mean(axis=0)
        g = dy * self.params["gamma"]
        if not self.mode:
            return g / self.std
        return (g - g.mean(0) - self.xhat * (g * self.xhat).mean(0)) / self.std


class BatchNormWrongMore7(BatchNorm):
    expected = "batchnorm/paths-not-averaged"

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
        return (g - g.sum(0) - self.xhat * (g * self.xhat).sum(0)) / self.std


class BatchNormWrongMore8(BatchNorm):
    expected = "batchnorm/no-eps"

    def forward(self, x, training):
        mean, var = self.buffers["mean"], self.buffers["var"]
        if training:
            mean = np.sum(x, 0) / len(x)
            var = np.sum((x - mean) ** 2, 0) / len(x)
            for key, new in (("mean", mean), ("var", var)):
                self.buffers[key] += (1 - self.momentum) * (new - self.buffers[key])
        self.cache = x, mean, var, training
        norm = (x - mean) * (var) ** -0.5
        return norm * self.params["gamma"] + self.params["beta"]

    def backward(self, dy):
        x, mean, var, training = self.cache
        N, xc = len(x), x - mean
        inv = 1 / np.sqrt(var)
        self.grads["beta"] = np.sum(dy, 0)
        self.grads["gamma"] = np.sum(dy * xc * inv, 0)
        dnorm = dy * self.params["gamma"]
        dx = dnorm * inv
        if training:
            dvar = -0.5 * np.sum(dnorm * xc, 0) * inv**3
            dmean = -np.sum(dnorm * inv, 0) - 2 * dvar * xc.mean(0)
            dx = dx + dvar * 2 * xc / N + dmean / N
        return dx


class BatchNormWrongMore9(BatchNorm):
    expected = "batchnorm/no-root"

    def forward(self, x, training):
        mean, var = self.buffers["mean"], self.buffers["var"]
        if training:
            mean = np.sum(x, 0) / len(x)
            var = np.sum((x - mean) ** 2, 0) / len(x)
            for key, new in (("mean", mean), ("var", var)):
                self.buffers[key] += (1 - self.momentum) * (new - self.buffers[key])
        self.cache = x, mean, var, training
        norm = (x - mean) / (var + self.eps)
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


class BatchNormWrongMore10(BatchNorm):
    expected = "batchnorm/buffers-overwritten"

    def forward(self, x, training):
        mean, var = self.buffers["mean"], self.buffers["var"]
        if training:
            mean = np.sum(x, 0) / len(x)
            var = np.sum((x - mean) ** 2, 0) / len(x)
            for key, new in (("mean", mean), ("var", var)):
                self.buffers[key] = new.copy()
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


class BatchNormWrongMore11(BatchNorm):
    expected = "batchnorm/updates-at-test"

    def forward(self, x, training):
        mean, var = self.buffers["mean"], self.buffers["var"]
        if training:
            mean = np.sum(x, 0) / len(x)
            var = np.sum((x - mean) ** 2, 0) / len(x)
            for key, new in (("mean", mean), ("var", var)):
                self.buffers[key] += (1 - self.momentum) * (new - self.buffers[key])
        if not training:
            self.buffers["mean"] = mean + (1 - self.momentum) * (x.mean(0) - mean)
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


class BatchNormWrongMore12(BatchNorm):
    expected = "ignores-a-setting"

    def forward(self, x, training):
        mean, var = self.buffers["mean"], self.buffers["var"]
        if training:
            mean = np.sum(x, 0) / len(x)
            var = np.sum((x - mean) ** 2, 0) / len(x)
            for key, new in (("mean", mean), ("var", var)):
                self.buffers[key] += (1 - self.momentum) * (new - self.buffers[key])
        self.cache = x, mean, var, training
        norm = (x - mean) * (var + 1e-3) ** -0.5
        return norm * self.params["gamma"] + self.params["beta"]

    def backward(self, dy):
        x, mean, var, training = self.cache
        N, xc = len(x), x - mean
        inv = 1 / np.sqrt(var + 1e-3)
        self.grads["beta"] = np.sum(dy, 0)
        self.grads["gamma"] = np.sum(dy * xc * inv, 0)
        dnorm = dy * self.params["gamma"]
        dx = dnorm * inv
        if training:
            dvar = -0.5 * np.sum(dnorm * xc, 0) * inv**3
            dmean = -np.sum(dnorm * inv, 0) - 2 * dvar * xc.mean(0)
            dx = dx + dvar * 2 * xc / N + dmean / N
        return dx


class BatchNormWrongMore13(BatchNorm):
    expected = "batchnorm/divides-by-batch"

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
        self.grads["beta"] = np.sum(dy, 0) / N
        self.grads["gamma"] = np.sum(dy * xc * inv, 0)
        dnorm = dy * self.params["gamma"]
        dx = dnorm * inv
        if training:
            dvar = -0.5 * np.sum(dnorm * xc, 0) * inv**3
            dmean = -np.sum(dnorm * inv, 0) - 2 * dvar * xc.mean(0)
            dx = dx + dvar * 2 * xc / N + dmean / N
        return dx


class BatchNormWrongMore14(BatchNorm):
    expected = "batchnorm/paths-not-averaged"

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
            dx = dx + dvar * 2 * xc / N + dmean
        return dx
