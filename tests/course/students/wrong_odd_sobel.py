import numpy as np
from scipy import ndimage

from numpy_sobel_mlp.features.sobel import Sobel


class SobelWrongOdd1(Sobel):
    expected = "sobel/flipped-kernel"

    def forward(self, x, training=False):
        p = np.pad(x.astype(float), ((0, 0), (1, 1), (1, 1)), mode="reflect")
        dx = p[:, :, 2:] - p[:, :, :-2]
        dy = p[:, :-2] - p[:, 2:]
        gx = dx[:, :-2] + 2 * dx[:, 1:-1] + dx[:, 2:]
        gy = dy[:, :, :-2] + 2 * dy[:, :, 1:-1] + dy[:, :, 2:]
        return np.stack([gx, gy], axis=1)


class SobelWrongOdd2(Sobel):
    expected = "sobel/integer-overflow"

    def forward(self, x, training=False):
        p = np.pad(x, ((0, 0), (1, 1), (1, 1)), mode="reflect")
        dx = p[:, :, 2:] - p[:, :, :-2]
        dy = p[:, 2:] - p[:, :-2]
        gx = dx[:, :-2] + 2 * dx[:, 1:-1] + dx[:, 2:]
        gy = dy[:, :, :-2] + 2 * dy[:, :, 1:-1] + dy[:, :, 2:]
        return np.stack([gx, gy], axis=1).astype(np.float32)


class SobelWrongOdd3(Sobel):
    expected = "sobel/padding"

    def forward(self, x, training=False):
        p = np.pad(x.astype(float), ((0, 0), (1, 1), (0, 0)), mode="reflect")
        p = np.pad(p, ((0, 0), (0, 0), (1, 1)), mode="edge")
        dx = p[:, :, 2:] - p[:, :, :-2]
        dy = p[:, 2:] - p[:, :-2]
        gx = dx[:, :-2] + 2 * dx[:, 1:-1] + dx[:, 2:]
        gy = dy[:, :, :-2] + 2 * dy[:, :, 1:-1] + dy[:, :, 2:]
        return np.stack([gx, gy], axis=1)


class SobelWrongOdd4(Sobel):
    expected = "sobel/flipped-kernel"

    def forward(self, x, training=False):
        k = np.outer([1, 2, 1], [-1, 0, 1])
        maps = []
        for img in x:
            img = img.astype(np.float64)
            gx = ndimage.convolve(img, k, mode="mirror")
            gy = ndimage.convolve(img, k.T, mode="mirror")
            maps.append([gx, gy])
        return np.array(maps)


class SobelWrongOdd5(Sobel):
    expected = "sobel/padding"

    def forward(self, x, training=False):
        k = np.outer([1, 2, 1], [-1, 0, 1])
        maps = []
        for img in x:
            img = img.astype(np.float64)
            gx = ndimage.correlate(img, k, mode="reflect")
            gy = ndimage.correlate(img, k.T, mode="reflect")
            maps.append([gx, gy])
        return np.array(maps)


class SobelWrongOdd6(Sobel):
    expected = "sobel/axes-swapped"

    def forward(self, x, training=False):
        k = np.outer([-1, 0, 1], [1, 2, 1])
        maps = []
        for img in x:
            img = img.astype(np.float32)
            gx = ndimage.correlate(img, k, mode="mirror")
            gy = ndimage.correlate(img, k.T, mode="mirror")
            maps.append([gx, gy])
        return np.array(maps)


class SobelWrongOdd7(Sobel):
    expected = "sobel/integer-overflow"

    def forward(self, x, training=False):
        k = np.outer([1, 2, 1], [-1, 0, 1])
        maps = []
        for img in x:
            gx = ndimage.correlate(img, k, mode="mirror")
            gy = ndimage.correlate(img, k.T, mode="mirror")
            maps.append([gx, gy])
        return np.array(maps, dtype=float)
