import numpy as np

from numpy_sobel_mlp.classifiers.svm import RBFKernel


class RBFKernelWrongMore1(RBFKernel):
    expected = "rbf/not-squared"

    def matrix(self, a, b):
        aa, bb = (a**2).sum(1), (b**2).sum(1)
        d2 = aa[:, None] + bb[None, :] - 2 * a @ b.T
        return np.exp(-self.gamma * np.sqrt(np.maximum(d2, 0)))


class RBFKernelWrongMore2(RBFKernel):
    expected = "rbf/grows-with-distance"

    def matrix(self, a, b):
        aa, bb = (a**2).sum(1), (b**2).sum(1)
        d2 = aa[:, None] + bb[None, :] - 2 * a @ b.T
        return np.exp(self.gamma * np.maximum(d2, 0))


class RBFKernelWrongMore3(RBFKernel):
    expected = "rbf/cross-term"

    def matrix(self, a, b):
        aa, bb = (a**2).sum(1), (b**2).sum(1)
        d2 = aa[:, None] + bb[None, :] - a @ b.T
        return np.exp(-self.gamma * np.maximum(d2, 0))


class RBFKernelWrongMore4(RBFKernel):
    expected = "rbf/lengths-misaligned"

    def matrix(self, a, b):
        aa, bb = (a**2).sum(1), (b**2).sum(1)
        d2 = aa + bb - 2 * a @ b.T
        return np.exp(-self.gamma * np.maximum(d2, 0))


class RBFKernelWrongMore5(RBFKernel):
    expected = "rbf/gamma-as-width"

    def matrix(self, a, b):
        aa, bb = (a**2).sum(1), (b**2).sum(1)
        d2 = aa[:, None] + bb[None, :] - 2 * a @ b.T
        return np.exp(-d2 / (2 * self.gamma**2))


class RBFKernelWrongMore6(RBFKernel):
    expected = "ignores-a-setting"

    def matrix(self, a, b):
        aa, bb = (a**2).sum(1), (b**2).sum(1)
        d2 = aa[:, None] + bb[None, :] - 2 * a @ b.T
        return np.exp(-d2 / a.shape[1])


class RBFKernelWrongMore7(RBFKernel):
    expected = "rbf/not-squared"

    def matrix(self, a, b):
        rows = []
        for r in a:
            dist = np.linalg.norm(b - r, axis=1)
            rows.append(np.exp(-dist * self.gamma))
        return np.vstack(rows)


class RBFKernelWrongMore8(RBFKernel):
    expected = "rbf/grows-with-distance"

    def matrix(self, a, b):
        rows = []
        for r in a:
            dist = np.dot(r, r) - 2 * b.dot(r) + np.einsum("md,md->m", b, b)
            rows.append(np.exp(dist * self.gamma))
        return np.vstack(rows)


class RBFKernelWrongMore9(RBFKernel):
    expected = "rbf/cross-term"

    def matrix(self, a, b):
        rows = []
        for r in a:
            dist = np.dot(r, r) + 2 * b.dot(r) + np.einsum("md,md->m", b, b)
            rows.append(np.exp(-dist * self.gamma))
        return np.vstack(rows)


class RBFKernelWrongMore10(RBFKernel):
    expected = "rbf/lengths-misaligned"

    def matrix(self, a, b):
        rows = []
        for r in a:
            dist = np.sum(a * a, axis=1) - 2 * b.dot(r) + np.einsum("md,md->m", b, b)
            rows.append(np.exp(-dist * self.gamma))
        return np.vstack(rows)


class RBFKernelWrongMore11(RBFKernel):
    expected = "rbf/gamma-as-width"

    def matrix(self, a, b):
        rows = []
        for r in a:
            dist = np.dot(r, r) - 2 * b.dot(r) + np.einsum("md,md->m", b, b)
            rows.append(np.exp(-dist / self.gamma))
        return np.vstack(rows)


class RBFKernelWrongMore12(RBFKernel):
    expected = "ignores-a-setting"

    def matrix(self, a, b):
        rows = []
        for r in a:
            dist = np.dot(r, r) - 2 * b.dot(r) + np.einsum("md,md->m", b, b)
            rows.append(np.exp(-dist))
        return np.vstack(rows)
