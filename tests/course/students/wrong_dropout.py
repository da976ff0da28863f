import numpy as np

from numpy_sobel_mlp import Dropout


class _TimesMask(Dropout):
    def backward(self, dy):
        return dy * self.m


class _Forward(Dropout):
    def forward(self, x, training):
        self.on = training
        if not training:
            return x
        self.alive = self.rng.random(x.shape) >= self.rate
        return x * self.alive / (1 - self.rate)


class PlainMask(_TimesMask):
    expected = "dropout/unscaled"

    def forward(self, x, training):
        self.m = self.rng.random(x.shape) > self.rate if training else 1
        return x * self.m


class ZeroesACopy(Dropout):
    expected = "dropout/unscaled"

    def forward(self, x, training):
        out = x.copy()
        if training:
            out[self.rng.uniform(size=x.shape) < self.rate] = 0
        return out


class ScalesOnlyBackward(Dropout):
    expected = "dropout/unscaled"

    def forward(self, x, training):
        self.d = self.rng.binomial(1, 1 - self.rate, x.shape) if training else None
        return x if self.d is None else x * self.d

    def backward(self, dy):
        return dy if self.d is None else dy * self.d / (1 - self.rate)


class MaskOnlyBack(_Forward):
    expected = "dropout/backward-unscaled"

    def backward(self, dy):
        return dy * self.alive if self.on else dy


class WhereBack(Dropout):
    expected = "dropout/backward-unscaled"

    def forward(self, x, training):
        self.dead = np.zeros(x.shape, bool)
        if training:
            self.dead = self.rng.uniform(0, 1, x.shape) < self.rate
            x = np.where(self.dead, 0, x / (1 - self.rate))
        return x

    def backward(self, dy):
        return np.where(self.dead, 0, dy)


class ChoiceBack(_TimesMask):
    expected = "dropout/backward-unscaled"

    def forward(self, x, training):
        p = self.rate if training else 0
        self.m = self.rng.choice([0.0, 1.0], size=x.shape, p=[p, 1 - p])
        return self.m * x * (1 / (1 - p))


class DrawsAgain(_Forward):
    expected = "dropout/new-mask"

    def backward(self, dy):
        if not self.on:
            return dy
        return dy * (self.rng.random(dy.shape) >= self.rate) / (1 - self.rate)


class BackwardCallsForward(_Forward):
    expected = "dropout/new-mask"

    def backward(self, dy):
        return self.forward(dy, self.on)


class MaskHelper(Dropout):
    expected = "dropout/new-mask"

    def make_mask(self, shape):
        return self.rng.binomial(1, self.keep_prob, shape) / self.keep_prob

    def forward(self, x, training):
        self.keep_prob = 1 - self.rate if training else 1.0
        return x * self.make_mask(x.shape)

    def backward(self, dy):
        return dy * self.make_mask(dy.shape)


class LessThan(_TimesMask):
    expected = "dropout/keeps-rate"

    def forward(self, x, training):
        self.m = (self.rng.random(x.shape) < self.rate) / (1 - self.rate) if training else 1
        return x * self.m


class RateAsKeepProb(_TimesMask):
    expected = "dropout/keeps-rate"

    def forward(self, x, training):
        self.m = self.rng.binomial(1, self.rate, x.shape) / self.rate if training else 1
        return x * self.m


class ChoiceOrder(Dropout):
    expected = "dropout/keeps-rate"

    def forward(self, x, training):
        if not training:
            return x
        keep = self.rng.choice([True, False], x.shape, p=[self.rate, 1 - self.rate])
        return np.where(keep, x, 0) / (1 - self.rate)


class AlwaysDrops(_TimesMask):
    expected = "dropout/active-at-test"

    def forward(self, x, training):
        self.m = (self.rng.random(x.shape) > self.rate) / (1 - self.rate)
        return x * self.m


class OwnTrainingFlag(Dropout):
    expected = "dropout/active-at-test"

    def __init__(self, rate, rng):
        super().__init__(rate, rng)
        self.train_mode = True

    def forward(self, x, training):
        if self.train_mode:
            return x * self.rng.binomial(1, 1 - self.rate, x.shape) / (1 - self.rate)
        return x


class IsNotNone(_TimesMask):
    expected = "dropout/active-at-test"

    def forward(self, x, training=None):
        self.m = np.ones(x.shape)
        if training is not None:
            self.m[self.rng.uniform(size=x.shape) < self.rate] = 0
            self.m /= 1 - self.rate
        return self.m * x
