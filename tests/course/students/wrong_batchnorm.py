import numpy as np

from numpy_sobel_mlp import BatchNorm


class _Tools(BatchNorm):
    def track(self, mu, var):
        for key, new in (("mean", mu), ("var", var)):
            self.buffers[key] = self.momentum * self.buffers[key] + (1 - self.momentum) * new

    def stats(self, x, training):
        if not training:
            return self.buffers["mean"], self.buffers["var"]
        self.track(x.mean(0), x.var(0))
        return x.mean(0), x.var(0)


class _Forward(_Tools):
    def forward(self, x, training):
        mu, var = self.stats(x, training)
        self.mode, self.raw, self.centred = training, x, x - mu
        self.std = np.sqrt(var + self.eps)
        self.xn = self.centred / self.std
        return self.params["gamma"] * self.xn + self.params["beta"]

    def fill(self, dy):
        self.grads["gamma"], self.grads["beta"] = np.sum(dy * self.xn, 0), np.sum(dy, 0)

    def through(self, g):
        if not self.mode:
            return g / self.std
        return (g - g.mean(0) - self.xn * (g * self.xn).mean(0)) / self.std


class _Whole(_Forward):
    def backward(self, dy):
        self.fill(dy)
        return self.through(dy * self.params["gamma"])


class DirectOnly(_Forward):
    expected = "batchnorm/constant-statistics"

    def backward(self, dy):
        self.fill(dy)
        return dy * self.params["gamma"] / self.std


class DiagonalJacobian(_Forward):
    expected = "batchnorm/constant-statistics"

    def backward(self, dy):
        self.fill(dy)
        return dy @ np.diag(self.params["gamma"] / self.std)


class PathsNeverAdded(_Forward):
    expected = "batchnorm/constant-statistics"

    def backward(self, dy):
        self.fill(dy)
        g = dy * self.params["gamma"]
        self.dvar = -0.5 * (g * self.centred).sum(0) / self.std**3
        self.dmu = -(g / self.std).sum(0)
        return g / self.std


class StagedNoMean(_Forward):
    expected = "batchnorm/no-mean-path"

    def backward(self, dy):
        self.fill(dy)
        g = dy * self.params["gamma"]
        dvar = -0.5 * (g * self.centred).sum(0) / self.std**3 if self.mode else 0
        return g / self.std + dvar * 2 * self.centred / len(dy)


class FusedNoMean(_Forward):
    expected = "batchnorm/no-mean-path"

    def backward(self, dy):
        self.fill(dy)
        n, k = len(dy), self.params["gamma"] / self.std
        return k / n * (n * dy - self.xn * self.grads["gamma"]) if self.mode else k * dy


class DmuOnlyThroughVariance(_Forward):
    expected = "batchnorm/no-mean-path"

    def backward(self, dy):
        self.fill(dy)
        g, n = dy * self.params["gamma"], len(dy)
        if not self.mode:
            return g / self.std
        dvar = np.einsum("nd,nd->d", g, self.centred) * -0.5 * self.std**-3
        dmu = dvar * np.mean(-2 * self.centred, axis=0)
        return g / self.std + 2 * dvar * self.centred / n + dmu / n


class StagedNoVariance(_Forward):
    expected = "batchnorm/no-variance-path"

    def backward(self, dy):
        self.fill(dy)
        dxc = dy * self.params["gamma"] / self.std
        dmu = -dxc.sum(0) if self.mode else 0
        return dxc + dmu / len(dy)


class FusedNoVariance(_Forward):
    expected = "batchnorm/no-variance-path"

    def backward(self, dy):
        self.fill(dy)
        if self.mode:
            dy = dy - self.grads["beta"] / len(dy)
        return self.params["gamma"] * dy / self.std


class CentringMatrixOnly(_Forward):
    expected = "batchnorm/no-variance-path"

    def backward(self, dy):
        self.fill(dy)
        n = len(dy)
        jac = np.eye(n) - 1 / n if self.mode else np.eye(n)
        return np.einsum("ij,jd,d->id", jac, dy, self.params["gamma"] / self.std)


class DyAsDxhat(_Forward):
    expected = "batchnorm/no-gamma"

    def backward(self, dy):
        self.fill(dy)
        return self.through(dy)


class GammaOnlyAtTest(_Forward):
    expected = "batchnorm/no-gamma"

    def backward(self, dy):
        self.fill(dy)
        if not self.mode:
            return dy * self.params["gamma"] / self.std
        n = len(dy)
        return (n * dy - self.grads["beta"] - self.xn * self.grads["gamma"]) / (n * self.std)


class ColumnLoopNoGamma(_Forward):
    expected = "batchnorm/no-gamma"

    def backward(self, dy):
        self.fill(dy)
        dx = dy / self.std
        for j in range(dy.shape[1] if self.mode else 0):
            g, z = dy[:, j], self.xn[:, j]
            dx[:, j] -= (g.mean() + z * np.dot(g, z) / len(g)) / self.std[j]
        return dx


class DgammaRaw(_Forward):
    expected = "batchnorm/dgamma-from-input"

    def backward(self, dy):
        self.grads["gamma"], self.grads["beta"] = (dy * self.raw).sum(0), dy.sum(0)
        return self.through(dy * self.params["gamma"])


class DgammaRawReused(_Forward):
    expected = "batchnorm/dgamma-from-input"

    def backward(self, dy):
        dg = self.grads["gamma"] = np.einsum("nd,nd->d", dy, self.raw)
        db = self.grads["beta"] = dy.sum(0)
        k = self.params["gamma"] / self.std
        return k * (dy - (db + self.xn * dg) / len(dy)) if self.mode else k * dy


class DgammaLikeDense(_Forward):
    expected = "batchnorm/dgamma-from-input"

    def backward(self, dy):
        self.grads = {"gamma": np.diag(self.raw.T @ dy), "beta": np.ones(len(dy)) @ dy}
        return self.through(self.params["gamma"] * dy)


class Ddof(_Whole):
    expected = "batchnorm/unbiased-variance"

    def stats(self, x, training):
        if training:
            mu, var = np.mean(x, axis=0), np.var(x, axis=0, ddof=1)
            self.track(mu, var)
            return mu, var
        return self.buffers["mean"], self.buffers["var"]


class BesselMirrored(_Forward):
    expected = "batchnorm/unbiased-variance"

    def stats(self, x, training):
        if not training:
            return self.buffers["mean"], self.buffers["var"]
        mu = x.sum(0) / len(x)
        var = ((x - mu) ** 2).sum(0) / (len(x) - 1)
        self.track(mu, var)
        return mu, var

    def backward(self, dy):
        self.fill(dy)
        g = dy * self.params["gamma"]
        if self.mode:
            g = g - g.mean(0) - self.xn * (g * self.xn).sum(0) / (len(g) - 1)
        return g / self.std


class CovDiagonal(_Tools):
    expected = "batchnorm/unbiased-variance"

    def forward(self, x, training):
        mu, var = self.buffers["mean"], self.buffers["var"]
        if training:
            mu, var = x.mean(0), np.diag(np.atleast_2d(np.cov(x.T)))
            self.track(mu, var)
        return (x - mu) / np.sqrt(var + self.eps) * self.params["gamma"] + self.params["beta"]


class EpsAfterRoot(_Whole):
    expected = "batchnorm/eps-outside-root"

    def forward(self, x, training):
        mu, var = self.stats(x, training)
        self.mode, self.std = training, np.sqrt(var) + self.eps
        self.xn = (x - mu) / self.std
        return self.xn * self.params["gamma"] + self.params["beta"]


class StdPlusEpsInTraining(_Tools):
    expected = "batchnorm/eps-outside-root"

    def forward(self, x, training):
        if training:
            self.track(x.mean(0), x.var(0))
            z = (x - x.mean(0)) / (x.std(0) + self.eps)
        else:
            z = (x - self.buffers["mean"]) / np.sqrt(self.buffers["var"] + self.eps)
        return self.params["gamma"] * z + self.params["beta"]


class EpsOutsideAtTest(_Whole):
    expected = "batchnorm/eps-outside-root"

    def forward(self, x, training):
        mu, var = self.stats(x, training)
        self.mode = training
        self.std = (var + self.eps) ** 0.5 if training else var**0.5 + self.eps
        self.xn = (x - mu) / self.std
        return self.xn * self.params["gamma"] + self.params["beta"]


class NoAxis(_Whole):
    expected = "batchnorm/wrong-axis"

    def stats(self, x, training):
        if training:
            self.track(np.mean(x), np.var(x))
            return np.mean(x), np.var(x)
        return self.buffers["mean"], self.buffers["var"]


class OverFeatures(_Tools):
    expected = "batchnorm/wrong-axis"

    def forward(self, x, training):
        mu, var = self.buffers["mean"], self.buffers["var"]
        if training:
            mu, var = x.mean(axis=1, keepdims=True), x.var(axis=1, keepdims=True)
            self.track(mu, var)
        return self.params["gamma"] * (x - mu) / np.sqrt(var + self.eps) + self.params["beta"]


class AxisOneNoKeepdims(_Whole):
    expected = "batchnorm/wrong-axis"

    def stats(self, x, training):
        if not training:
            return self.buffers["mean"], self.buffers["var"]
        mu, var = x.mean(axis=1), x.var(axis=1)
        self.track(mu, var)
        return mu, var


class FlagIgnored(BatchNorm):
    expected = "batchnorm/batch-statistics-at-test"

    def forward(self, x, training):
        mu, var, b = x.mean(0), x.var(0), self.buffers
        b["mean"] += (1 - self.momentum) * (mu - b["mean"])
        b["var"] += (1 - self.momentum) * (var - b["var"])
        return self.params["gamma"] * (x - mu) / np.sqrt(var + self.eps) + self.params["beta"]


class FlagGuardsOnlyUpdate(_Whole):
    expected = "batchnorm/batch-statistics-at-test"

    def stats(self, x, training):
        mu, var = x.mean(0), x.var(0)
        if training:
            self.track(mu, var)
        return mu, var


class OwnFlag(_Whole):
    expected = "batchnorm/batch-statistics-at-test"

    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self.is_train = True

    def forward(self, x, training):
        return super().forward(x, self.is_train)


class TorchMomentum(_Whole):
    expected = "batchnorm/momentum-reversed"

    def track(self, mu, var):
        m = self.momentum
        self.buffers["mean"] = (1 - m) * self.buffers["mean"] + m * mu
        self.buffers["var"] = (1 - m) * self.buffers["var"] + m * var


class LerpByMomentum(_Whole):
    expected = "batchnorm/momentum-reversed"

    def track(self, mu, var):
        for old, new in ((self.buffers["mean"], mu), (self.buffers["var"], var)):
            old += self.momentum * (new - old)


class OnlyVarianceReversed(_Whole):
    expected = "batchnorm/momentum-reversed"

    def track(self, mu, var):
        m = self.momentum
        self.buffers["mean"] = m * self.buffers["mean"] + (1 - m) * mu
        self.buffers["var"] = m * var + (1 - m) * self.buffers["var"]


class NeverTracks(_Whole):
    expected = "batchnorm/buffers-not-updated"

    def stats(self, x, training):
        return (x.mean(0), x.var(0)) if training else (self.buffers["mean"], self.buffers["var"])


class TracksIntoAttributes(_Whole):
    expected = "batchnorm/buffers-not-updated"

    def track(self, mu, var):
        self.running_mean = self.momentum * self.buffers["mean"] + (1 - self.momentum) * mu
        self.running_var = self.momentum * self.buffers["var"] + (1 - self.momentum) * var


class TracksOnlyMean(_Whole):
    expected = "batchnorm/buffers-not-updated"

    def track(self, mu, var):
        self.buffers["mean"] *= self.momentum
        self.buffers["mean"] += (1 - self.momentum) * mu
