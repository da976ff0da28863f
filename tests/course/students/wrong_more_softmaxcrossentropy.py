import numpy as np
from scipy import special

from numpy_sobel_mlp.nn.loss import SoftmaxCrossEntropy


class SoftmaxCrossEntropyWrongMore1(SoftmaxCrossEntropy):
    expected = "softmax/no-keepdims"

    def forward(self, logits, labels):
        n = len(labels)
        z = logits - logits.max(axis=1)
        logp = z - np.log(np.exp(z).sum(axis=1))
        self.p, self.labels = np.exp(logp), labels
        return -logp[np.arange(n), labels].sum() / n

    def backward(self):
        g = self.p.copy()
        g[np.arange(len(g)), self.labels] -= 1
        return g / len(g)


class SoftmaxCrossEntropyWrongMore2(SoftmaxCrossEntropy):
    expected = "loss/wrong-count"

    def forward(self, logits, labels):
        n = len(labels)
        z = logits - logits.max(axis=1, keepdims=True)
        logp = z - np.log(np.exp(z).sum(axis=1, keepdims=True))
        self.p, self.labels = np.exp(logp), labels
        return -logp[np.arange(n), labels].sum() / n

    def backward(self):
        g = self.p.copy()
        g[np.arange(len(g)), self.labels] -= 1
        return g / g.size


class SoftmaxCrossEntropyWrongMore3(SoftmaxCrossEntropy):
    expected = "loss/wrong-indexing"

    def forward(self, logits, labels):
        n = len(labels)
        z = logits - logits.max(axis=1, keepdims=True)
        logp = z - np.log(np.exp(z).sum(axis=1, keepdims=True))
        self.p, self.labels = np.exp(logp), labels
        return -logp[:, labels].sum() / n

    def backward(self):
        g = self.p.copy()
        g[np.arange(len(g)), self.labels] -= 1
        return g / len(g)


class SoftmaxCrossEntropyWrongMore4(SoftmaxCrossEntropy):
    expected = "loss/wrong-base"

    def forward(self, logits, labels):
        n = len(labels)
        z = logits - logits.max(axis=1, keepdims=True)
        logp = z - np.log(np.exp(z).sum(axis=1, keepdims=True))
        self.p, self.labels = np.exp(logp), labels
        return -logp[np.arange(n), labels].sum() / n / np.log(2)

    def backward(self):
        g = self.p.copy()
        g[np.arange(len(g)), self.labels] -= 1
        return g / len(g)


class SoftmaxCrossEntropyWrongMore5(SoftmaxCrossEntropy):
    expected = "softmax/no-keepdims"

    def forward(self, logits, labels):
        self.s = logits
        self.hot = np.eye(logits.shape[1])[labels]
        logp = logits - special.logsumexp(logits, axis=1)
        return float(np.mean(-np.sum(self.hot * logp, axis=1)))

    def backward(self):
        p = special.softmax(self.s, axis=1)
        return (p - self.hot) / p.shape[0]


class SoftmaxCrossEntropyWrongMore6(SoftmaxCrossEntropy):
    expected = "loss/wrong-count"

    def forward(self, logits, labels):
        self.s = logits
        self.hot = np.eye(logits.shape[1])[labels]
        logp = special.log_softmax(logits, axis=1)
        return float(np.mean(-self.hot * logp))

    def backward(self):
        p = special.softmax(self.s, axis=1)
        return (p - self.hot) / p.shape[0]


class SoftmaxCrossEntropyWrongMore7(SoftmaxCrossEntropy):
    expected = "loss/wrong-indexing"

    def forward(self, logits, labels):
        self.s = logits
        self.hot = np.eye(logits.shape[1])[labels]
        logp = special.log_softmax(logits, axis=1)
        return float(np.mean(-np.take(logp, labels, axis=1)))

    def backward(self):
        p = special.softmax(self.s, axis=1)
        return (p - self.hot) / p.shape[0]


class SoftmaxCrossEntropyWrongMore8(SoftmaxCrossEntropy):
    expected = "loss/wrong-base"

    def forward(self, logits, labels):
        self.s = logits
        self.hot = np.eye(logits.shape[1])[labels]
        logp = np.log10(special.softmax(logits, axis=1) + 1e-300)
        return float(np.mean(-np.sum(self.hot * logp, axis=1)))

    def backward(self):
        p = special.softmax(self.s, axis=1)
        return (p - self.hot) / p.shape[0]
