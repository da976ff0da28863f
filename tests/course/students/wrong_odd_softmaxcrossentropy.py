import numpy as np
from scipy import special

from numpy_sobel_mlp.nn.loss import SoftmaxCrossEntropy


class SoftmaxCrossEntropyWrongOdd1(SoftmaxCrossEntropy):
    expected = "softmax/global-max"

    def forward(self, logits, labels):
        n = len(labels)
        z = logits - max(map(max, logits))
        logp = z - np.log(np.exp(z).sum(axis=1, keepdims=True))
        self.p, self.labels = np.exp(logp), labels
        return -logp[np.arange(n), labels].sum() / n

    def backward(self):
        g = self.p.copy()
        g[np.arange(len(g)), self.labels] -= 1
        return g / len(g)


class SoftmaxCrossEntropyWrongOdd2(SoftmaxCrossEntropy):
    expected = "softmax/overflows"

    def forward(self, logits, labels):
        n = len(labels)
        z = logits - logits.mean(axis=1, keepdims=True)
        logp = z - np.log(np.exp(z).sum(axis=1, keepdims=True))
        self.p, self.labels = np.exp(logp), labels
        return -logp[np.arange(n), labels].sum() / n

    def backward(self):
        g = self.p.copy()
        g[np.arange(len(g)), self.labels] -= 1
        return g / len(g)


class SoftmaxCrossEntropyWrongOdd3(SoftmaxCrossEntropy):
    expected = "softmax/wrong-axis"

    def forward(self, logits, labels):
        n = len(labels)
        z = logits - logits.max(axis=1, keepdims=True)
        logp = z - np.log(np.exp(z).sum(axis=0, keepdims=True))
        self.p, self.labels = np.exp(logp), labels
        return -logp[np.arange(n), labels].sum() / n

    def backward(self):
        g = self.p.copy()
        g[np.arange(len(g)), self.labels] -= 1
        return g / len(g)


class SoftmaxCrossEntropyWrongOdd4(SoftmaxCrossEntropy):
    expected = "loss/sum-not-mean"

    def forward(self, logits, labels):
        n = len(labels)
        z = logits - logits.max(axis=1, keepdims=True)
        logp = z - np.log(np.exp(z).sum(axis=1, keepdims=True))
        self.p, self.labels = np.exp(logp), labels
        return -logp[np.arange(n), labels].sum() / n

    def backward(self):
        g = self.p.copy()
        g[np.arange(len(g)), self.labels] -= 1
        return g


class SoftmaxCrossEntropyWrongOdd5(SoftmaxCrossEntropy):
    expected = "loss/sign"

    def forward(self, logits, labels):
        n = len(labels)
        z = logits - logits.max(axis=1, keepdims=True)
        logp = z - np.log(np.exp(z).sum(axis=1, keepdims=True))
        self.p, self.labels = np.exp(logp), labels
        return -logp[np.arange(n), labels].sum() / n

    def backward(self):
        g = self.p.copy()
        g[np.arange(len(g)), self.labels] -= 1
        g = np.negative(g)
        return g / len(g)


class SoftmaxCrossEntropyWrongOdd6(SoftmaxCrossEntropy):
    expected = "loss/log-of-zero"

    def forward(self, logits, labels):
        n = len(labels)
        z = logits - logits.max(axis=1, keepdims=True)
        logp = z - np.log(np.exp(z).sum(axis=1, keepdims=True))
        self.p, self.labels = np.exp(logp), labels
        return -np.log(self.p[np.arange(n), labels]).sum() / n

    def backward(self):
        g = self.p.copy()
        g[np.arange(len(g)), self.labels] -= 1
        return g / len(g)


class SoftmaxCrossEntropyWrongOdd7(SoftmaxCrossEntropy):
    expected = "changes-its-input"

    def forward(self, logits, labels):
        n = len(labels)
        z = logits
        z -= z.max(axis=1, keepdims=True)
        logp = z - np.log(np.exp(z).sum(axis=1, keepdims=True))
        self.p, self.labels = np.exp(logp), labels
        return -logp[np.arange(n), labels].sum() / n

    def backward(self):
        g = self.p.copy()
        g[np.arange(len(g)), self.labels] -= 1
        return g / len(g)


class SoftmaxCrossEntropyWrongOdd8(SoftmaxCrossEntropy):
    expected = "softmax/wrong-axis"

    def forward(self, logits, labels):
        self.s = logits
        self.hot = np.eye(logits.shape[1])[labels]
        logp = special.log_softmax(logits, axis=1)
        return float(np.mean(-np.sum(self.hot * logp, axis=1)))

    def backward(self):
        p = special.softmax(self.s, axis=0)
        return (p - self.hot) / p.shape[0]


class SoftmaxCrossEntropyWrongOdd9(SoftmaxCrossEntropy):
    expected = "softmax/overflows"

    def forward(self, logits, labels):
        self.s = logits
        self.hot = np.eye(logits.shape[1])[labels]
        logp = special.log_softmax(logits, axis=1)
        return float(np.mean(-np.sum(self.hot * logp, axis=1)))

    def backward(self):
        p = np.exp(self.s) / np.exp(self.s).sum(1)[:, None]
        return (p - self.hot) / p.shape[0]


class SoftmaxCrossEntropyWrongOdd10(SoftmaxCrossEntropy):
    expected = "softmax/applied-twice"

    def forward(self, logits, labels):
        self.s = logits
        self.hot = np.eye(logits.shape[1])[labels]
        logp = special.log_softmax(special.softmax(logits, axis=1), axis=1)
        return float(np.mean(-np.sum(self.hot * logp, axis=1)))

    def backward(self):
        p = special.softmax(self.s, axis=1)
        return (p - self.hot) / p.shape[0]


class SoftmaxCrossEntropyWrongOdd11(SoftmaxCrossEntropy):
    expected = "softmax/applied-twice"

    def forward(self, logits, labels):
        self.s = special.softmax(logits, axis=1)
        self.hot = np.eye(logits.shape[1])[labels]
        logp = special.log_softmax(logits, axis=1)
        return float(np.mean(-np.sum(self.hot * logp, axis=1)))

    def backward(self):
        p = special.softmax(self.s, axis=1)
        return (p - self.hot) / p.shape[0]


class SoftmaxCrossEntropyWrongOdd12(SoftmaxCrossEntropy):
    expected = "softmax/global-max"

    def forward(self, logits, labels):
        self.s = logits
        self.hot = np.eye(logits.shape[1])[labels]
        logp = special.log_softmax(logits, axis=1)
        return float(np.mean(-np.sum(self.hot * logp, axis=1)))

    def backward(self):
        p = np.exp(self.s - np.amax(self.s))
        p /= p.sum(1)[:, None]
        return (p - self.hot) / p.shape[0]


class SoftmaxCrossEntropyWrongOdd13(SoftmaxCrossEntropy):
    expected = "loss/sum-not-mean"

    def forward(self, logits, labels):
        self.s = logits
        self.hot = np.eye(logits.shape[1])[labels]
        logp = special.log_softmax(logits, axis=1)
        return float(np.mean(-np.sum(self.hot * logp)))

    def backward(self):
        p = special.softmax(self.s, axis=1)
        return (p - self.hot) / p.shape[0]


class SoftmaxCrossEntropyWrongOdd14(SoftmaxCrossEntropy):
    expected = "loss/sign"

    def forward(self, logits, labels):
        self.s = logits
        self.hot = np.eye(logits.shape[1])[labels]
        logp = special.log_softmax(logits, axis=1)
        return float(np.mean(np.sum(self.hot * logp, axis=1)))

    def backward(self):
        p = special.softmax(self.s, axis=1)
        return (p - self.hot) / p.shape[0]


class SoftmaxCrossEntropyWrongOdd15(SoftmaxCrossEntropy):
    expected = "loss/log-of-zero"

    def forward(self, logits, labels):
        self.s = logits
        self.hot = np.eye(logits.shape[1])[labels]
        logp = np.log(special.softmax(logits, axis=1))
        return float(np.mean(-np.sum(self.hot * logp, axis=1)))

    def backward(self):
        p = special.softmax(self.s, axis=1)
        return (p - self.hot) / p.shape[0]
