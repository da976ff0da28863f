import numpy as np
from scipy import ndimage

from numpy_sobel_mlp.features.sobel import Sobel


class SobelWrongMore1(Sobel):
    expected = "sobel/no-centre-weight"

    def forward(self, x, training=False):
        p = np.pad(x.astype(float), ((0, 0), (1, 1), (1, 1)), mode="reflect")
        dx = p[:, :, 2:] - p[:, :, :-2]
        dy = p[:, 2:] - p[:, :-2]
        gx = dx[:, :-2] + dx[:, 1:-1] + dx[:, 2:]
        gy = dy[:, :, :-2] + dy[:, :, 1:-1] + dy[:, :, 2:]
        return np.stack([gx, gy], axis=1)


class SobelWrongMore2(Sobel):
    expected = "sobel/stacked-on-wrong-axis"

    def forward(self, x, training=False):
        p = np.pad(x.astype(float), ((0, 0), (1, 1), (1, 1)), mode="reflect")
        dx = p[:, :, 2:] - p[:, :, :-2]
        dy = p[:, 2:] - p[:, :-2]
        gx = dx[:, :-2] + 2 * dx[:, 1:-1] + dx[:, 2:]
        gy = dy[:, :, :-2] + 2 * dy[:, :, 1:-1] + dy[:, :, 2:]
        return np.stack([gx, gy], axis=-1)


class SobelWrongMore3(Sobel):
    expected = "sobel/no-centre-weight"

    def forward(self, x, training=False):
        maps = []
        for img in x:
            img = img.astype(np.float64)
            gx = ndimage.prewitt(img, 1, mode="mirror")
            gy = ndimage.prewitt(img, 0, mode="mirror")
            maps.append([gx, gy])
        return np.array(maps)


class SobelWrongMore4(Sobel):
    expected = "sobel/stacked-on-wrong-axis"

    def forward(self, x, training=False):
        k = np.outer([1, 2, 1], [-1, 0, 1])
        maps = []
        for img in x:
            img = img.astype(np.float64)
            gx = ndimage.correlate(img, k, mode="mirror")
            gy = ndimage.correlate(img, k.T, mode="mirror")
            maps.append(np.vstack([gx, gy]))
        return np.array(maps)
