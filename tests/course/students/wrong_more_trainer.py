import numpy as np

from numpy_sobel_mlp.nn.training import Trainer


class TrainerWrongMore1(Trainer):
    expected = "training/drops-last-batch"

    def train_epoch(self, x, y):
        n, size = len(x), self.batch_size
        order = self.rng.permutation(n)
        losses, accs, sizes = [], [], []
        for start in range(0, n - size + 1, size):
            idx = order[start : start + size]
            xb, yb = x[idx], y[idx]
            out = self.model.forward(xb, True)
            losses.append(self.loss.forward(out, yb))
            self.model.backward(self.loss.backward())
            self.optimizer.step(self.model)
            accs.append(np.mean(out.argmax(1) == yb))
            sizes.append(len(idx))
        return np.average(losses, weights=sizes), np.average(accs, weights=sizes)


class TrainerWrongMore2(Trainer):
    expected = "training/with-replacement"

    def train_epoch(self, x, y):
        n, size = len(x), self.batch_size
        order = self.rng.choice(n, n)
        losses, accs, sizes = [], [], []
        for start in range(0, n, size):
            idx = order[start : start + size]
            xb, yb = x[idx], y[idx]
            out = self.model.forward(xb, True)
            losses.append(self.loss.forward(out, yb))
            self.model.backward(self.loss.backward())
            self.optimizer.step(self.model)
            accs.append(np.mean(out.argmax(1) == yb))
            sizes.append(len(idx))
        return np.average(losses, weights=sizes), np.average(accs, weights=sizes)


class TrainerWrongMore3(Trainer):
    expected = "training/not-shuffled"

    def train_epoch(self, x, y):
        n, size = len(x), self.batch_size
        order = np.arange(n)
        losses, accs, sizes = [], [], []
        for start in range(0, n, size):
            idx = order[start : start + size]
            xb, yb = x[idx], y[idx]
            out = self.model.forward(xb, True)
            losses.append(self.loss.forward(out, yb))
            self.model.backward(self.loss.backward())
            self.optimizer.step(self.model)
            accs.append(np.mean(out.argmax(1) == yb))
            sizes.append(len(idx))
        return np.average(losses, weights=sizes), np.average(accs, weights=sizes)


class TrainerWrongMore4(Trainer):
    expected = "training/own-generator"

    def train_epoch(self, x, y):
        n, size = len(x), self.batch_size
        order = np.random.permutation(n)  # noqa: NPY002
        losses, accs, sizes = [], [], []
        for start in range(0, n, size):
            idx = order[start : start + size]
            xb, yb = x[idx], y[idx]
            out = self.model.forward(xb, True)
            losses.append(self.loss.forward(out, yb))
            self.model.backward(self.loss.backward())
            self.optimizer.step(self.model)
            accs.append(np.mean(out.argmax(1) == yb))
            sizes.append(len(idx))
        return np.average(losses, weights=sizes), np.average(accs, weights=sizes)


class TrainerWrongMore5(Trainer):
    expected = "training/labels-not-shuffled"

    def train_epoch(self, x, y):
        n, size = len(x), self.batch_size
        order = self.rng.permutation(n)
        losses, accs, sizes = [], [], []
        for start in range(0, n, size):
            idx = order[start : start + size]
            xb, yb = x[idx], y[start : start + size]
            out = self.model.forward(xb, True)
            losses.append(self.loss.forward(out, yb))
            self.model.backward(self.loss.backward())
            self.optimizer.step(self.model)
            accs.append(np.mean(out.argmax(1) == yb))
            sizes.append(len(idx))
        return np.average(losses, weights=sizes), np.average(accs, weights=sizes)


class TrainerWrongMore6(Trainer):
    expected = "training/test-mode"

    def train_epoch(self, x, y):
        n, size = len(x), self.batch_size
        order = self.rng.permutation(n)
        losses, accs, sizes = [], [], []
        for start in range(0, n, size):
            idx = order[start : start + size]
            xb, yb = x[idx], y[idx]
            out = self.model.forward(xb, False)
            losses.append(self.loss.forward(out, yb))
            self.model.backward(self.loss.backward())
            self.optimizer.step(self.model)
            accs.append(np.mean(out.argmax(1) == yb))
            sizes.append(len(idx))
        return np.average(losses, weights=sizes), np.average(accs, weights=sizes)


class TrainerWrongMore7(Trainer):
    expected = "training/no-step"

    def train_epoch(self, x, y):
        n, size = len(x), self.batch_size
        order = self.rng.permutation(n)
        losses, accs, sizes = [], [], []
        for start in range(0, n, size):
            idx = order[start : start + size]
            xb, yb = x[idx], y[idx]
            out = self.model.forward(xb, True)
            losses.append(self.loss.forward(out, yb))
            self.model.backward(self.loss.backward())
            accs.append(np.mean(out.argmax(1) == yb))
            sizes.append(len(idx))
        return np.average(losses, weights=sizes), np.average(accs, weights=sizes)


class TrainerWrongMore8(Trainer):
    expected = "training/stale-gradients"

    def train_epoch(self, x, y):
        n, size = len(x), self.batch_size
        order = self.rng.permutation(n)
        losses, accs, sizes = [], [], []
        for start in range(0, n, size):
            idx = order[start : start + size]
            xb, yb = x[idx], y[idx]
            out = self.model.forward(xb, True)
            losses.append(self.loss.forward(out, yb))
            self.optimizer.step(self.model)
            self.model.backward(self.loss.backward())
            accs.append(np.mean(out.argmax(1) == yb))
            sizes.append(len(idx))
        return np.average(losses, weights=sizes), np.average(accs, weights=sizes)


class TrainerWrongMore9(Trainer):
    expected = "training/mean-of-means"

    def train_epoch(self, x, y):
        n, size = len(x), self.batch_size
        order = self.rng.permutation(n)
        losses, accs, sizes = [], [], []
        for start in range(0, n, size):
            idx = order[start : start + size]
            xb, yb = x[idx], y[idx]
            out = self.model.forward(xb, True)
            losses.append(self.loss.forward(out, yb))
            self.model.backward(self.loss.backward())
            self.optimizer.step(self.model)
            accs.append(np.mean(out.argmax(1) == yb))
            sizes.append(len(idx))
        return np.average(losses), np.average(accs)


class TrainerWrongMore10(Trainer):
    expected = "training/drops-last-batch"

    def train_epoch(self, x, y):
        p = np.arange(len(y))
        self.rng.shuffle(p)
        x, y = x[p], y[p]
        count = len(y) // self.batch_size
        total = right = seen = 0
        for b in range(count):
            part = slice(b * self.batch_size, (b + 1) * self.batch_size)
            scores = self.model.forward(x[part], training=True)
            total += self.loss.forward(scores, y[part]) * len(scores)
            right += (np.argmax(scores, axis=1) == y[part]).sum()
            seen += len(scores)
            grad = self.loss.backward()
            self.model.backward(grad)
            self.optimizer.step(self.model)
        return total / seen, right / seen


class TrainerWrongMore11(Trainer):
    expected = "training/with-replacement"

    def train_epoch(self, x, y):
        p = self.rng.integers(0, len(y), len(y))
        x, y = x[p], y[p]
        count = int(np.ceil(len(y) / self.batch_size))
        total = right = seen = 0
        for b in range(count):
            part = slice(b * self.batch_size, (b + 1) * self.batch_size)
            scores = self.model.forward(x[part], training=True)
            total += self.loss.forward(scores, y[part]) * len(scores)
            right += (np.argmax(scores, axis=1) == y[part]).sum()
            seen += len(scores)
            grad = self.loss.backward()
            self.model.backward(grad)
            self.optimizer.step(self.model)
        return total / seen, right / seen


class TrainerWrongMore12(Trainer):
    expected = "training/not-shuffled"

    def train_epoch(self, x, y):
        p = np.arange(len(y))
        self.rng.permutation(p)
        x, y = x[p], y[p]
        count = int(np.ceil(len(y) / self.batch_size))
        total = right = seen = 0
        for b in range(count):
            part = slice(b * self.batch_size, (b + 1) * self.batch_size)
            scores = self.model.forward(x[part], training=True)
            total += self.loss.forward(scores, y[part]) * len(scores)
            right += (np.argmax(scores, axis=1) == y[part]).sum()
            seen += len(scores)
            grad = self.loss.backward()
            self.model.backward(grad)
            self.optimizer.step(self.model)
        return total / seen, right / seen


class TrainerWrongMore13(Trainer):
    expected = "training/own-generator"

    def train_epoch(self, x, y):
        p = np.arange(len(y))
        np.random.default_rng().shuffle(p)
        x, y = x[p], y[p]
        count = int(np.ceil(len(y) / self.batch_size))
        total = right = seen = 0
        for b in range(count):
            part = slice(b * self.batch_size, (b + 1) * self.batch_size)
            scores = self.model.forward(x[part], training=True)
            total += self.loss.forward(scores, y[part]) * len(scores)
            right += (np.argmax(scores, axis=1) == y[part]).sum()
            seen += len(scores)
            grad = self.loss.backward()
            self.model.backward(grad)
            self.optimizer.step(self.model)
        return total / seen, right / seen


class TrainerWrongMore14(Trainer):
    expected = "training/labels-not-shuffled"

    def train_epoch(self, x, y):
        p = np.arange(len(y))
        self.rng.shuffle(p)
        x, y = x[p], self.rng.permutation(y)
        count = int(np.ceil(len(y) / self.batch_size))
        total = right = seen = 0
        for b in range(count):
            part = slice(b * self.batch_size, (b + 1) * self.batch_size)
            scores = self.model.forward(x[part], training=True)
            total += self.loss.forward(scores, y[part]) * len(scores)
            right += (np.argmax(scores, axis=1) == y[part]).sum()
            seen += len(scores)
            grad = self.loss.backward()
            self.model.backward(grad)
            self.optimizer.step(self.model)
        return total / seen, right / seen


class TrainerWrongMore15(Trainer):
    expected = "training/test-mode"

    def train_epoch(self, x, y):
        p = np.arange(len(y))
        self.rng.shuffle(p)
        x, y = x[p], y[p]
        count = int(np.ceil(len(y) / self.batch_size))
        total = right = seen = 0
        for b in range(count):
            part = slice(b * self.batch_size, (b + 1) * self.batch_size)
            scores = self.model.forward(x[part], training=False)
            total += self.loss.forward(scores, y[part]) * len(scores)
            right += (np.argmax(scores, axis=1) == y[part]).sum()
            seen += len(scores)
            grad = self.loss.backward()
            self.model.backward(grad)
            self.optimizer.step(self.model)
        return total / seen, right / seen


class TrainerWrongMore16(Trainer):
    expected = "training/no-step"

    def train_epoch(self, x, y):
        p = np.arange(len(y))
        self.rng.shuffle(p)
        x, y = x[p], y[p]
        count = int(np.ceil(len(y) / self.batch_size))
        total = right = seen = 0
        for b in range(count):
            part = slice(b * self.batch_size, (b + 1) * self.batch_size)
            scores = self.model.forward(x[part], training=True)
            total += self.loss.forward(scores, y[part]) * len(scores)
            right += (np.argmax(scores, axis=1) == y[part]).sum()
            seen += len(scores)
            grad = self.loss.backward()
            self.model.backward(grad)
        self.optimizer.step(self.model)
        return total / seen, right / seen


class TrainerWrongMore17(Trainer):
    expected = "training/stale-gradients"

    def train_epoch(self, x, y):
        p = np.arange(len(y))
        self.rng.shuffle(p)
        x, y = x[p], y[p]
        count = int(np.ceil(len(y) / self.batch_size))
        total = right = seen = 0
        for b in range(count):
            part = slice(b * self.batch_size, (b + 1) * self.batch_size)
            scores = self.model.forward(x[part], training=True)
            total += self.loss.forward(scores, y[part]) * len(scores)
            right += (np.argmax(scores, axis=1) == y[part]).sum()
            seen += len(scores)
            grad = self.loss.backward()
            self.optimizer.step(self.model)
            self.model.backward(grad)
        return total / seen, right / seen


class TrainerWrongMore18(Trainer):
    expected = "training/mean-of-means"

    def train_epoch(self, x, y):
        p = np.arange(len(y))
        self.rng.shuffle(p)
        x, y = x[p], y[p]
        count = int(np.ceil(len(y) / self.batch_size))
        total = right = seen = 0
        for b in range(count):
            part = slice(b * self.batch_size, (b + 1) * self.batch_size)
            scores = self.model.forward(x[part], training=True)
            total += self.loss.forward(scores, y[part])
            right += (np.argmax(scores, axis=1) == y[part]).sum()
            seen += len(scores)
            grad = self.loss.backward()
            self.model.backward(grad)
            self.optimizer.step(self.model)
        return total / count, right / seen
