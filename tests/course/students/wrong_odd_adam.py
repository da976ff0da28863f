import numpy as np

from numpy_sobel_mlp.nn.optimizers import Adam


class AdamWrongOdd1(Adam):
    expected = "adam/not-in-place"

    def update(self, param, grad, m, v, t):
        m[:] = self.beta1 * m + (1 - self.beta1) * grad
        v = self.beta2 * v + (1 - self.beta2) * grad**2
        m_hat = m / (1 - self.beta1**t)
        v_hat = v / (1 - self.beta2**t)
        param -= self.lr * m_hat / (np.sqrt(v_hat) + self.eps)


class AdamWrongOdd2(Adam):
    expected = "adam/step-count"

    def update(self, param, grad, m, v, t):
        m[:] = self.beta1 * m + (1 - self.beta1) * grad
        v[:] = self.beta2 * v + (1 - self.beta2) * grad**2
        m_hat = m / (1 - self.beta1**t)
        v_hat = v / (1 - self.beta2 ** (t + 1))
        param -= self.lr * m_hat / (np.sqrt(v_hat) + self.eps)


class AdamWrongOdd3(Adam):
    expected = "adam/no-bias-correction"

    def update(self, param, grad, m, v, t):
        m[:] = self.beta1 * m + (1 - self.beta1) * grad
        v[:] = self.beta2 * v + (1 - self.beta2) * grad**2
        m_hat = m / (1 - self.beta1**t)
        v / (1 - self.beta2**t)
        param -= self.lr * m_hat / (np.sqrt(v) + self.eps)


class AdamWrongOdd4(Adam):
    expected = "adam/eps-inside-root"

    def update(self, param, grad, m, v, t):
        m[:] = self.beta1 * m + (1 - self.beta1) * grad
        v[:] = self.beta2 * v + (1 - self.beta2) * grad**2
        m_hat = m / (1 - self.beta1**t)
        v_hat = v / (1 - self.beta2**t)
        param -= self.lr * m_hat / (v_hat + self.eps) ** 0.5


class AdamWrongOdd5(Adam):
    expected = "adam/ascends"

    def update(self, param, grad, m, v, t):
        m[:] = self.beta1 * m + (1 - self.beta1) * grad
        v[:] = self.beta2 * v + (1 - self.beta2) * grad**2
        m_hat = m / (1 - self.beta1**t)
        v_hat = v / (1 - self.beta2**t)
        param -= -self.lr * m_hat / (np.sqrt(v_hat) + self.eps)


class AdamWrongOdd6(Adam):
    expected = "adam/not-in-place"

    def update(self, param, grad, m, v, t):
        b1, b2 = self.beta1, self.beta2
        m += (1 - b1) * (grad - m)
        v *= b2
        v += (1 - b2) * np.square(grad)
        alpha = self.lr * (1 - b2**t) ** 0.5 / (1 - b1**t)
        np.subtract(param, alpha * m / (v**0.5 + self.eps))


class AdamWrongOdd7(Adam):
    expected = "adam/eps-inside-root"

    def update(self, param, grad, m, v, t):
        b1, b2 = self.beta1, self.beta2
        m += (1 - b1) * (grad - m)
        v *= b2
        v += (1 - b2) * np.square(grad)
        alpha = self.lr * (1 - b2**t) ** 0.5 / (1 - b1**t)
        np.subtract(param, alpha * m / np.sqrt(v + self.eps), out=param)


class AdamWrongOdd8(Adam):
    expected = "adam/no-bias-correction"

    def update(self, param, grad, m, v, t):
        b1, b2 = self.beta1, self.beta2
        m += (1 - b1) * (grad - m)
        v *= b2
        v += (1 - b2) * np.square(grad)
        alpha = self.lr * (1 - b2**t) ** 0.5
        np.subtract(param, alpha * m / (v**0.5 + self.eps), out=param)


class AdamWrongOdd9(Adam):
    expected = "adam/ascends"

    def update(self, param, grad, m, v, t):
        b1, b2 = self.beta1, self.beta2
        m += (1 - b1) * (grad - m)
        v *= b2
        v += (1 - b2) * np.square(grad)
        alpha = self.lr * (1 - b2**t) ** 0.5 / (1 - b1**t)
        np.add(param, alpha * m / (v**0.5 + self.eps), out=param)


class AdamWrongOdd10(Adam):
    expected = "adam/step-count"

    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self.steps = 1

    def update(self, param, grad, m, v, t):
        m[...] = self.beta1 * m + (1 - self.beta1) * grad
        v[...] = self.beta2 * v + (1 - self.beta2) * grad * grad
        c1, c2 = 1 - self.beta1**self.steps, 1 - self.beta2**self.steps
        param -= self.lr * (m / c1) / (np.sqrt(v / c2) + self.eps)
