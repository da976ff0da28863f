import numpy as np

from numpy_sobel_mlp import Adam


class _Moments(Adam):
    def blend(self, g, m, v):
        m[...] = self.beta1 * m + (1 - self.beta1) * g
        v[...] = self.beta2 * v + (1 - self.beta2) * g * g

    def hats(self, m, v, t):
        return m / (1 - self.beta1**t), v / (1 - self.beta2**t)


class Uncorrected(Adam):
    expected = "adam/no-bias-correction"

    def update(self, param, grad, m, v, t):
        m += (1 - self.beta1) * (grad - m)
        v += (1 - self.beta2) * (grad**2 - v)
        param -= self.lr * m / (np.sqrt(v) + self.eps)


class CorrectsOnlyM(_Moments):
    expected = "adam/no-bias-correction"

    def update(self, param, grad, m, v, t):
        self.blend(grad, m, v)
        param -= self.lr / (1 - self.beta1**t) * m / (v**0.5 + self.eps)


class CorrectsOnlyV(_Moments):
    expected = "adam/no-bias-correction"

    def update(self, param, grad, m, v, t):
        self.blend(grad, m, v)
        alpha = self.lr * np.sqrt(1 - self.beta2**t)
        param -= alpha * m / (np.sqrt(v) + self.eps)


class IncrementsT(_Moments):
    expected = "adam/step-count"

    def update(self, param, grad, m, v, t):
        t += 1
        self.blend(grad, m, v)
        mh, vh = self.hats(m, v, t)
        param -= self.lr * mh / (np.sqrt(vh) + self.eps)


class NoPower(_Moments):
    expected = "adam/step-count"

    def update(self, param, grad, m, v, t):
        self.blend(grad, m, v)
        param -= self.lr * (m / (1 - self.beta1)) / (np.sqrt(v / (1 - self.beta2)) + self.eps)


class KerasPlusOne(_Moments):
    expected = "adam/step-count"

    def update(self, param, grad, m, v, t):
        self.blend(grad, m, v)
        a = self.lr * np.sqrt(1 - pow(self.beta2, t + 1)) / (1 - pow(self.beta1, t + 1))
        param[:] = param - a * m / (np.sqrt(v) + self.eps)


class EpsUnderRoot(_Moments):
    expected = "adam/eps-inside-root"

    def update(self, param, grad, m, v, t):
        self.blend(grad, m, v)
        mh, vh = self.hats(m, v, t)
        param -= self.lr * mh / np.sqrt(vh + self.eps)


class KerasEpsUnderRoot(_Moments):
    expected = "adam/eps-inside-root"

    def update(self, param, grad, m, v, t):
        self.blend(grad, m, v)
        a = self.lr * (1 - self.beta2**t) ** 0.5 / (1 - self.beta1**t)
        param -= a * m * (v + self.eps) ** -0.5


class LoopEpsUnderRoot(_Moments):
    expected = "adam/eps-inside-root"

    def update(self, param, grad, m, v, t):
        self.blend(grad, m, v)
        for i in np.ndindex(param.shape):
            mh, vh = self.hats(m[i], v[i], t)
            param[i] -= self.lr * mh / (self.eps + vh) ** 0.5


class RebindsParam(_Moments):
    expected = "adam/not-in-place"

    def update(self, param, grad, m, v, t):
        self.blend(grad, m, v)
        mh, vh = self.hats(m, v, t)
        param = param - self.lr * mh / (np.sqrt(vh) + self.eps)


class RebindsMoments(_Moments):
    expected = "adam/not-in-place"

    def update(self, param, grad, m, v, t):
        m = self.beta1 * m + (1 - self.beta1) * grad
        v = self.beta2 * v + (1 - self.beta2) * grad**2
        mh, vh = self.hats(m, v, t)
        param -= self.lr * mh / (np.sqrt(vh) + self.eps)


class ReturnsEverything(_Moments):
    expected = "adam/not-in-place"

    def update(self, param, grad, m, v, t):
        m = m + (1 - self.beta1) * (grad - m)
        v = v + (1 - self.beta2) * (grad * grad - v)
        mh, vh = self.hats(m, v, t)
        return param - self.lr * mh / (np.sqrt(vh) + self.eps), m, v


class RebindsOnlyV(_Moments):
    expected = "adam/not-in-place"

    def update(self, param, grad, m, v, t):
        m *= self.beta1
        m += (1 - self.beta1) * grad
        v = self.beta2 * v + (1 - self.beta2) * np.square(grad)
        mh, vh = self.hats(m, v, t)
        param -= self.lr * mh / (np.sqrt(vh) + self.eps)


class AddsStep(_Moments):
    expected = "adam/ascends"

    def update(self, param, grad, m, v, t):
        self.blend(grad, m, v)
        mh, vh = self.hats(m, v, t)
        param += self.lr * mh / (np.sqrt(vh) + self.eps)


class DoubleNegative(_Moments):
    expected = "adam/ascends"

    def update(self, param, grad, m, v, t):
        self.blend(grad, m, v)
        a = self.lr * np.sqrt(1 - self.beta2**t) / (1 - self.beta1**t)
        delta = -a * m / (np.sqrt(v) + self.eps)
        np.subtract(param, delta, out=param)


class LoopUphill(_Moments):
    expected = "adam/ascends"

    def update(self, param, grad, m, v, t):
        self.blend(grad, m, v)
        for i in range(param.size):
            mh, vh = self.hats(m.flat[i], v.flat[i], t)
            param.flat[i] = param.flat[i] + self.lr * mh / (vh**0.5 + self.eps)
