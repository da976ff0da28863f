import numpy as np

from numpy_sobel_mlp.nn.dropout import Dropout


class DropoutWrongOdd1(Dropout):
    expected = "dropout/keeps-rate"

    def forward(self, x, training):
        if not training:
            self.mask = 1.0
            return x
        self.mask = (self.rng.random(x.shape) < self.rate) / (1 - self.rate)
        return x * self.mask

    def backward(self, dy):
        return dy * self.mask


class DropoutWrongOdd2(Dropout):
    expected = "dropout/backward-unscaled"

    def forward(self, x, training):
        if not training:
            self.mask = 1.0
            return x
        self.mask = (self.rng.random(x.shape) >= self.rate) / (1 - self.rate)
        return x * self.mask

    def backward(self, dy):
        return np.where(self.mask, dy, 0)


class DropoutWrongOdd3(Dropout):
    expected = "dropout/active-at-test"

    def forward(self, x, training):
        if training is None:
            self.mask = 1.0
            return x
        self.mask = (self.rng.random(x.shape) >= self.rate) / (1 - self.rate)
        return x * self.mask

    def backward(self, dy):
        return dy * self.mask


class DropoutWrongOdd4(Dropout):
    expected = "dropout/unscaled"

    def forward(self, x, training):
        if not training:
            self.mask = 1.0
            return x
        self.mask = (self.rng.random(x.shape) >= self.rate) * np.float32(1)
        return x * self.mask

    def backward(self, dy):
        return dy * self.mask


class DropoutWrongOdd5(Dropout):
    expected = "dropout/new-mask"

    def forward(self, x, training):
        keep = 1 - self.rate
        self.kept, self.scale = np.ones(x.shape), 1
        if training:
            self.kept = self.rng.binomial(1, keep, size=x.shape)
            self.scale = 1 / keep
        return x * self.kept * self.scale

    def backward(self, dy):
        return self.forward(dy, True)


class DropoutWrongOdd6(Dropout):
    expected = "dropout/keeps-rate"

    def forward(self, x, training):
        keep = self.rate
        self.kept, self.scale = np.ones(x.shape), 1
        if training:
            self.kept = self.rng.binomial(1, keep, size=x.shape)
            self.scale = 1 / keep
        return x * self.kept * self.scale

    def backward(self, dy):
        return np.where(self.kept, dy * self.scale, 0)


class DropoutWrongOdd7(Dropout):
    expected = "dropout/unscaled"

    def forward(self, x, training):
        keep = 1 - self.rate
        self.kept, self.scale = np.ones(x.shape), 1
        if training:
            self.kept = self.rng.binomial(1, keep, size=x.shape)
            self.scale = 1 / keep
        return x * self.kept

    def backward(self, dy):
        return np.where(self.kept, dy * self.scale, 0)


class DropoutWrongOdd8(Dropout):
    expected = "dropout/new-mask"

    def __init__(self, rate, rng):
        super().__init__(rate, rng)
        self.keep = 1 - rate

    def draw(self, shape):
        return (self.rng.uniform(size=shape) < self.keep).astype(np.float32) / self.keep

    def forward(self, x, training):
        self.m = self.draw(x.shape) if training else 1
        return x * self.m

    def backward(self, dy):
        return dy * self.draw(dy.shape)


class DropoutWrongOdd9(Dropout):
    expected = "dropout/active-at-test"

    def __init__(self, rate, rng):
        super().__init__(rate, rng)
        self.keep = 1 - rate
        self.training = True

    def draw(self, shape):
        return (self.rng.uniform(size=shape) < self.keep).astype(np.float32) / self.keep

    def forward(self, x, training):
        self.m = self.draw(x.shape) if self.training else 1
        return x * self.m

    def backward(self, dy):
        return dy * self.m
