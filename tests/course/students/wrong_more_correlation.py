import numpy as np

from numpy_sobel_mlp.classifiers.templates import Correlation


class CorrelationWrongMore1(Correlation):
    expected = "correlation/transposed"

    def plain(self, x, templates):
        return templates @ x.T

    def normalised(self, x, templates):
        def unit(a):
            a = a - a.mean(axis=1, keepdims=True)
            length = np.linalg.norm(a, axis=1, keepdims=True)
            return a / np.where(length > 1e-12, length, 1)

        return unit(x) @ unit(templates).T


class CorrelationWrongMore2(Correlation):
    expected = "correlation/not-centred"

    def plain(self, x, templates):
        return x @ templates.T

    def normalised(self, x, templates):
        def unit(a):
            length = np.linalg.norm(a, axis=1, keepdims=True)
            return a / np.where(length > 1e-12, length, 1)

        return unit(x) @ unit(templates).T


class CorrelationWrongMore3(Correlation):
    expected = "correlation/wrong-mean"

    def plain(self, x, templates):
        return x @ templates.T

    def normalised(self, x, templates):
        def unit(a):
            a = a - a.mean(axis=0, keepdims=True)
            length = np.linalg.norm(a, axis=1, keepdims=True)
            return a / np.where(length > 1e-12, length, 1)

        return unit(x) @ unit(templates).T


class CorrelationWrongMore4(Correlation):
    expected = "correlation/wrong-length"

    def plain(self, x, templates):
        return x @ templates.T

    def normalised(self, x, templates):
        def unit(a):
            a = a - a.mean(axis=1, keepdims=True)
            length = np.std(a, axis=1, keepdims=True)
            return a / np.where(length > 1e-12, length, 1)

        return unit(x) @ unit(templates).T


class CorrelationWrongMore5(Correlation):
    expected = "correlation/blank-row"

    def plain(self, x, templates):
        return x @ templates.T

    def normalised(self, x, templates):
        def unit(a):
            a = a - a.mean(axis=1, keepdims=True)
            length = np.linalg.norm(a, axis=1, keepdims=True)
            return a / length

        return unit(x) @ unit(templates).T


class CorrelationWrongMore6(Correlation):
    expected = "correlation/transposed"

    def plain(self, x, templates):
        return np.array([[np.sum(r * t) for r in x] for t in templates])

    def normalised(self, x, templates):
        out = np.zeros((len(x), len(templates)))
        for i, j in np.ndindex(out.shape):
            u, v = x[i] - x[i].mean(), templates[j] - templates[j].mean()
            size = np.sqrt(u.dot(u) * v.dot(v))
            out[i, j] = u.dot(v) / size if size > 1e-12 else 0.0
        return out.T


class CorrelationWrongMore7(Correlation):
    expected = "correlation/not-centred"

    def plain(self, x, templates):
        return np.array([[np.sum(r * t) for t in templates] for r in x])

    def normalised(self, x, templates):
        out = np.zeros((len(x), len(templates)))
        for i, j in np.ndindex(out.shape):
            u, v = x[i] - x[i].mean(), templates[j]
            size = np.sqrt(u.dot(u) * v.dot(v))
            out[i, j] = u.dot(v) / size if size > 1e-12 else 0.0
        return out


class CorrelationWrongMore8(Correlation):
    expected = "correlation/wrong-mean"

    def plain(self, x, templates):
        return np.array([[np.sum(r * t) for t in templates] for r in x])

    def normalised(self, x, templates):
        out = np.zeros((len(x), len(templates)))
        for i, j in np.ndindex(out.shape):
            u, v = x[i] - x.mean(), templates[j] - templates.mean()
            size = np.sqrt(u.dot(u) * v.dot(v))
            out[i, j] = u.dot(v) / size if size > 1e-12 else 0.0
        return out


class CorrelationWrongMore9(Correlation):
    expected = "correlation/wrong-length"

    def plain(self, x, templates):
        return np.array([[np.sum(r * t) for t in templates] for r in x])

    def normalised(self, x, templates):
        out = np.zeros((len(x), len(templates)))
        for i, j in np.ndindex(out.shape):
            u, v = x[i] - x[i].mean(), templates[j] - templates[j].mean()
            size = u.dot(u) * v.dot(v)
            out[i, j] = u.dot(v) / size if size > 1e-12 else 0.0
        return out


class CorrelationWrongMore10(Correlation):
    expected = "correlation/blank-row"

    def plain(self, x, templates):
        return np.array([[np.sum(r * t) for t in templates] for r in x])

    def normalised(self, x, templates):
        out = np.zeros((len(x), len(templates)))
        for i, j in np.ndindex(out.shape):
            u, v = x[i] - x[i].mean(), templates[j] - templates[j].mean()
            size = np.sqrt(u.dot(u) * v.dot(v))
            out[i, j] = u.dot(v) / size
        return out
