import numpy as np

from numpy_sobel_mlp import (
    SGD,
    Adam,
    BatchNorm,
    Dense,
    Dropout,
    ReLU,
    Sigmoid,
    Sobel,
    SoftmaxCrossEntropy,
)


class _Dense(Dense):
    def forward(self, x, training):
        self.inp = x
        return np.dot(x, self.params["W"]) + self.params["b"]


class _Norm(BatchNorm):
    def forward(self, x, training):
        mu, var = self.buffers["mean"], self.buffers["var"]
        if training:
            k = self.momentum
            self.buffers["mean"] = k * mu + (1 - k) * x.mean(0)
            self.buffers["var"] = k * var + (1 - k) * x.var(0)
            mu, var = x.mean(0), x.var(0)
        self.was_training, self.sd = training, np.sqrt(var + self.eps)
        self.z = (x - mu) / self.sd
        return self.z * self.params["gamma"] + self.params["beta"]

    def input_grad(self, dy):
        g = dy * self.params["gamma"]
        if self.was_training:
            g = g - g.mean(0) - self.z * (g * self.z).mean(0)
        return g / self.sd


class StubLeft(Dense):
    expected = "not-started"

    def forward(self, x, training):
        raise NotImplementedError

    def backward(self, dy):
        raise NotImplementedError


class EmptyAdam(Adam):
    expected = "not-started"


class HalfSigmoid(Sigmoid):
    expected = "not-started"

    def forward(self, x, training):
        self.s = 1 / (1 + np.exp(-x))
        return self.s

    def backward(self, dy):
        raise NotImplementedError("TODO after lunch")


class OnlyForwardRelu(ReLU):
    expected = "not-started"

    def forward(self, x, training):
        self.seen = x
        return np.maximum(x, 0)


class Foward(ReLU):
    expected = "misplaced-method"

    def foward(self, x, training):
        self.on = x > 0
        return x * self.on

    def backward(self, dy):
        return dy * self.on


class Backwards(_Dense):
    expected = "misplaced-method"

    def backwards(self, dy):
        self.grads["W"] = self.inp.T @ dy
        self.grads["b"] = dy.sum(0)
        return dy @ self.params["W"].T


class CapitalUpdate(SGD):
    expected = "misplaced-method"

    def Update(self, param, grad):
        param -= self.lr * grad


class Dedented(Sigmoid):
    expected = "misplaced-method"

    def forward(self, x, training):
        self.a = 1 / (1 + np.exp(-x))
        return self.a


def backward(self, dy):
    return dy * self.a * (1 - self.a)


class KeysWithD(_Dense):
    expected = "wrong-key"

    def backward(self, dy):
        self.grads["dW"] = self.inp.T @ dy
        self.grads["db"] = dy.sum(axis=0)
        return dy @ self.params["W"].T


class GradAttributes(_Dense):
    expected = "wrong-key"

    def backward(self, dy):
        self.dW, self.db = np.einsum("ni,no->io", self.inp, dy), np.einsum("no->o", dy)
        return np.einsum("no,io->ni", dy, self.params["W"])


class LowerCaseW(_Dense):
    expected = "wrong-key"

    def backward(self, dy):
        self.grads = {"w": self.inp.T.dot(dy), "b": dy.sum(0)}
        return dy.dot(self.params["W"].T)


class BetaAsB(_Norm):
    expected = "wrong-key"

    def backward(self, dy):
        self.grads["gamma"] = (dy * self.z).sum(0)
        self.grads["b"] = dy.sum(0)
        return self.input_grad(dy)


class StarForward(Dense):
    expected = "elementwise-product"

    def forward(self, x, training):
        return x * self.params["W"] + self.params["b"]


class StarInDw(_Dense):
    expected = "elementwise-product"

    def backward(self, dy):
        self.grads["W"] = self.inp.T * dy
        self.grads["b"] = dy.sum(0)
        return dy @ self.params["W"].T


class MultiplyInDx(_Dense):
    expected = "elementwise-product"

    def backward(self, dy):
        self.grads["W"] = self.inp.T @ dy
        self.grads["b"] = dy.sum(0)
        return np.multiply(dy, self.params["W"].T)


class NoDxReturned(_Dense):
    expected = "returns-nothing"

    def backward(self, dy):
        self.grads["W"] = self.inp.T @ dy
        self.grads["b"] = dy.sum(0)
        self.dx = dy @ self.params["W"].T


class StoresOutput(Sigmoid):
    expected = "returns-nothing"

    def forward(self, x, training):
        self.out = 1 / (1 + np.exp(-x))

    def backward(self, dy):
        return dy * self.out * (1 - self.out)


class ReturnOnlyInTraining(Dropout):
    expected = "returns-nothing"

    def forward(self, x, training):
        self.m = 1.0
        if training:
            self.m = (self.rng.random(x.shape) > self.rate) / (1 - self.rate)
            return x * self.m

    def backward(self, dy):
        return dy * self.m


class LossKept(SoftmaxCrossEntropy):
    expected = "returns-nothing"

    def forward(self, logits, labels):
        z = logits - logits.max(1)[:, None]
        self.loss = np.mean(np.log(np.exp(z).sum(1)) - z[range(len(z)), labels])


class ReluOverwritesX(ReLU):
    expected = "changes-its-input"

    def forward(self, x, training):
        self.neg = x < 0
        x[self.neg] = 0
        return x

    def backward(self, dy):
        return np.where(self.neg, 0, dy)


class ReluAliasesDy(ReLU):
    expected = "changes-its-input"

    def forward(self, x, training):
        self.z = x
        return np.maximum(0, x)

    def backward(self, dy):
        dx = dy
        dx[self.z <= 0] = 0
        return dx


class ShiftsLogits(SoftmaxCrossEntropy):
    expected = "changes-its-input"

    def forward(self, logits, labels):
        logits -= np.max(logits, axis=1, keepdims=True)
        self.lp = logits - np.log(np.exp(logits).sum(1, keepdims=True))
        self.t = np.eye(logits.shape[1])[labels]
        return -(self.lp * self.t).sum(1).mean()

    def backward(self):
        return (np.exp(self.lp) - self.t) / len(self.t)


class DropoutTimesEquals(Dropout):
    expected = "changes-its-input"

    def forward(self, x, training):
        self.m = 1.0
        if training:
            self.m = (self.rng.random(x.shape) > self.rate) / (1 - self.rate)
            x *= self.m
        return x

    def backward(self, dy):
        return dy * self.m


class PlusEquals(_Dense):
    expected = "gradients-accumulate"

    def backward(self, dy):
        self.grads["W"] += self.inp.T @ dy
        self.grads["b"] += dy.sum(0)
        return dy @ self.params["W"].T


class LoopForgetsToZeroB(_Dense):
    expected = "gradients-accumulate"

    def backward(self, dy):
        self.grads["W"] = np.zeros_like(self.params["W"])
        for row, g in zip(self.inp, dy, strict=False):
            self.grads["W"] += np.outer(row, g)
            self.grads["b"] += g
        return dy @ self.params["W"].T


class NormAddsUp(_Norm):
    expected = "gradients-accumulate"

    def backward(self, dy):
        self.grads["gamma"] = self.grads.get("gamma", 0) + (dy * self.z).sum(0)
        self.grads["beta"] = self.grads.get("beta", 0) + dy.sum(0)
        return self.input_grad(dy)


class StepsAfterDx(_Dense):
    expected = "updates-in-backward"

    def backward(self, dy):
        dx = dy @ self.params["W"].T
        self.grads.update(W=self.inp.T @ dy, b=dy.sum(0))
        for k in self.params:
            self.params[k] -= 0.01 * self.grads[k]
        return dx


class StepsBeforeDx(_Dense):
    expected = "updates-in-backward"

    def __init__(self, n_in, n_out, rng, lr=0.1):
        super().__init__(n_in, n_out, rng)
        self.lr = lr

    def backward(self, dy):
        self.grads["W"], self.grads["b"] = self.inp.T @ dy, dy.sum(0)
        self.params["W"] = self.params["W"] - self.lr * self.grads["W"]
        self.params["b"] = self.params["b"] - self.lr * self.grads["b"]
        return dy @ self.params["W"].T


class NormLearnsItself(_Norm):
    expected = "updates-in-backward"

    def backward(self, dy):
        self.grads["gamma"], self.grads["beta"] = (dy * self.z).sum(0), dy.sum(0)
        dx = self.input_grad(dy)
        self.params["gamma"] -= 1e-3 * self.grads["gamma"]
        self.params["beta"] -= 1e-3 * self.grads["beta"]
        return dx


class ReluSlopeOnly(ReLU):
    expected = "ignores-upstream"

    def forward(self, x, training):
        self.pre = x
        return x.clip(min=0)

    def backward(self, dy):
        return np.where(self.pre > 0, 1, 0)


class SigmoidSlopeOnly(Sigmoid):
    expected = "ignores-upstream"

    def forward(self, x, training):
        self.e = np.exp(-x)
        return 1 / (1 + self.e)

    def backward(self, dy):
        return self.e / (1 + self.e) ** 2


class DropoutReturnsMask(Dropout):
    expected = "ignores-upstream"

    def forward(self, x, training):
        self.m = np.ones_like(x)
        if training:
            self.m = self.rng.binomial(1, 1 - self.rate, x.shape) / (1 - self.rate)
        return x * self.m

    def backward(self, dy):
        return self.m


class SobelBarePass(Sobel):
    expected = "not-started"
    pass
