import numpy as np

from numpy_sobel_mlp.features.minmax import MinMax


class MinMaxWrongMore1(MinMax):
    expected = "minmax/wrong-axes"

    def forward(self, x, training=False):
        lo = x.min(axis=(1, 2, 3), keepdims=True)
        hi = x.max(axis=(1, 2, 3), keepdims=True)
        return (x - lo) / (hi - lo + self.eps)


class MinMaxWrongMore2(MinMax):
    expected = "minmax/no-keepdims"

    def forward(self, x, training=False):
        lo = x.min(axis=(2, 3))
        hi = x.max(axis=(2, 3))
        return (x - lo) / (hi - lo + self.eps)


class MinMaxWrongMore3(MinMax):
    expected = "minmax/divides-by-max"

    def forward(self, x, training=False):
        lo = x.min(axis=(2, 3), keepdims=True)
        hi = x.max(axis=(2, 3), keepdims=True)
        return (x - lo) / (hi + self.eps)


class MinMaxWrongMore4(MinMax):
    expected = "minmax/not-shifted"

    def forward(self, x, training=False):
        lo = x.min(axis=(2, 3), keepdims=True)
        hi = x.max(axis=(2, 3), keepdims=True)
        return x / (hi - lo + self.eps)


class MinMaxWrongMore5(MinMax):
    expected = "minmax/no-eps"

    def forward(self, x, training=False):
        lo = x.min(axis=(2, 3), keepdims=True)
        hi = x.max(axis=(2, 3), keepdims=True)
        return (x - lo) / (hi - lo)


class MinMaxWrongMore6(MinMax):
    expected = "minmax/wrong-axes"

    def forward(self, x, training=False):
        out = np.empty(x.shape)
        for c in range(x.shape[1]):
            maps = x[:, c]
            low = maps.min()
            span = maps.max() - low
            out[:, c] = (maps - low) / (span + self.eps)
        return out


class MinMaxWrongMore7(MinMax):
    expected = "minmax/no-keepdims"

    def forward(self, x, training=False):
        out = np.empty(x.shape)
        for c in range(x.shape[1]):
            maps = x[:, c]
            low = maps.min(-1).min(-1)
            span = maps.max(-1).max(-1) - low
            out[:, c] = (maps - low) / (span + self.eps)
        return out


class MinMaxWrongMore8(MinMax):
    expected = "minmax/divides-by-max"

    def forward(self, x, training=False):
        out = np.empty(x.shape)
        for c in range(x.shape[1]):
            maps = x[:, c]
            low = maps.min(-1).min(-1)[:, None, None]
            span = maps.max(-1).max(-1)[:, None, None]
            out[:, c] = (maps - low) / (span + self.eps)
        return out


class MinMaxWrongMore9(MinMax):
    expected = "minmax/not-shifted"

    def forward(self, x, training=False):
        out = np.empty(x.shape)
        for c in range(x.shape[1]):
            maps = x[:, c]
            low = maps.min(-1).min(-1)[:, None, None]
            span = maps.max(-1).max(-1)[:, None, None] - low
            out[:, c] = maps / (span + self.eps)
        return out


class MinMaxWrongMore10(MinMax):
    expected = "minmax/no-eps"

    def forward(self, x, training=False):
        out = np.empty(x.shape)
        for c in range(x.shape[1]):
            maps = x[:, c]
            low = maps.min(-1).min(-1)[:, None, None]
            span = maps.max(-1).max(-1)[:, None, None] - low
            out[:, c] = (maps - low) / span + self.eps
        return out
