import numpy as np

from numpy_sobel_mlp.nn.optimizers import Adam


class AdamWrongMore1(Adam):
    expected = "adam/no-eps"

    def update(self, param, grad, m, v, t):
        m[:] = self.beta1 * m + (1 - self.beta1) * grad
        v[:] = self.beta2 * v + (1 - self.beta2) * grad**2
        m_hat = m / (1 - self.beta1**t)
        v_hat = v / (1 - self.beta2**t)
        param -= self.lr * m_hat / (np.sqrt(v_hat))


class AdamWrongMore2(Adam):
    expected = "adam/no-root"

    def update(self, param, grad, m, v, t):
        m[:] = self.beta1 * m + (1 - self.beta1) * grad
        v[:] = self.beta2 * v + (1 - self.beta2) * grad**2
        m_hat = m / (1 - self.beta1**t)
        v_hat = v / (1 - self.beta2**t)
        param -= self.lr * m_hat / (v_hat + self.eps)


class AdamWrongMore3(Adam):
    expected = "adam/not-squared"

    def update(self, param, grad, m, v, t):
        m[:] = self.beta1 * m + (1 - self.beta1) * grad
        v[:] = self.beta2 * v + (1 - self.beta2) * grad
        m_hat = m / (1 - self.beta1**t)
        v_hat = v / (1 - self.beta2**t)
        param -= self.lr * m_hat / (np.sqrt(v_hat) + self.eps)


class AdamWrongMore4(Adam):
    expected = "adam/wrong-shares"

    def update(self, param, grad, m, v, t):
        m[:] = (1 - self.beta1) * m + self.beta1 * grad
        v[:] = self.beta2 * v + (1 - self.beta2) * grad**2
        m_hat = m / (1 - self.beta1**t)
        v_hat = v / (1 - self.beta2**t)
        param -= self.lr * m_hat / (np.sqrt(v_hat) + self.eps)


class AdamWrongMore5(Adam):
    expected = "adam/correction-kept"

    def update(self, param, grad, m, v, t):
        m[:] = self.beta1 * m + (1 - self.beta1) * grad
        v[:] = self.beta2 * v + (1 - self.beta2) * grad**2
        m /= 1 - self.beta1**t
        v /= 1 - self.beta2**t
        param -= self.lr * m / (np.sqrt(v) + self.eps)


class AdamWrongMore6(Adam):
    expected = "ignores-a-setting"

    def update(self, param, grad, m, v, t):
        m[:] = self.beta1 * m + (1 - self.beta1) * grad
        v[:] = 0.999 * v + (1 - 0.999) * grad**2
        m_hat = m / (1 - self.beta1**t)
        v_hat = v / (1 - 0.999**t)
        param -= self.lr * m_hat / (np.sqrt(v_hat) + self.eps)


class AdamWrongMore7(Adam):
    expected = "adam/no-eps"

    def update(self, param, grad, m, v, t):
        b1, b2 = self.beta1, self.beta2
        m += (1 - b1) * (grad - m)
        v *= b2
        v += (1 - b2) * np.square(grad)
        alpha = self.lr * (1 - b2**t) ** 0.5 / (1 - b1**t)
        np.subtract(param, alpha * m / v**0.5, out=param)


class AdamWrongMore8(Adam):
    expected = "adam/no-root"

    def update(self, param, grad, m, v, t):
        b1, b2 = self.beta1, self.beta2
        m += (1 - b1) * (grad - m)
        v *= b2
        v += (1 - b2) * np.square(grad)
        alpha = self.lr * (1 - b2**t) / (1 - b1**t)
        np.subtract(param, alpha * m / (v + self.eps), out=param)


class AdamWrongMore9(Adam):
    expected = "adam/not-squared"

    def update(self, param, grad, m, v, t):
        b1, b2 = self.beta1, self.beta2
        m += (1 - b1) * (grad - m)
        v *= b2
        v += (1 - b2) * grad * 2
        alpha = self.lr * (1 - b2**t) ** 0.5 / (1 - b1**t)
        np.subtract(param, alpha * m / (v**0.5 + self.eps), out=param)


class AdamWrongMore10(Adam):
    expected = "adam/wrong-shares"

    def update(self, param, grad, m, v, t):
        b1, b2 = self.beta1, self.beta2
        m += (1 - b1) * (grad - m)
        v *= b2
        v += np.square(grad)
        alpha = self.lr * (1 - b2**t) ** 0.5 / (1 - b1**t)
        np.subtract(param, alpha * m / (v**0.5 + self.eps), out=param)


class AdamWrongMore11(Adam):
    expected = "adam/correction-kept"

    def update(self, param, grad, m, v, t):
        b1, b2 = self.beta1, self.beta2
        m += (1 - b1) * (grad - m)
        v *= b2
        v += (1 - b2) * np.square(grad)
        m /= 1 - b1**t
        alpha = self.lr * (1 - b2**t) ** 0.5
        np.subtract(param, alpha * m / (v**0.5 + self.eps), out=param)


class AdamWrongMore12(Adam):
    expected = "ignores-a-setting"

    def update(self, param, grad, m, v, t):
        b1, b2 = self.beta1, self.beta2
        m += (1 - b1) * (grad - m)
        v *= b2
        v += (1 - b2) * np.square(grad)
        alpha = self.lr * (1 - b2**t) ** 0.5 / (1 - b1**t)
        np.subtract(param, alpha * m / (v**0.5 + 1e-8), out=param)
