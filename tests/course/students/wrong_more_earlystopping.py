import copy

from numpy_sobel_mlp.nn.callbacks import EarlyStopping


class EarlyStoppingWrongMore1(EarlyStopping):
    expected = "early-stopping/best-not-kept"

    def on_epoch_end(self, epoch, logs):
        value = logs[self.monitor]
        if self.improves(value):
            self.wait = 0
            self.best_weights = copy.deepcopy(self.model.get_weights())
        else:
            self.wait += 1
            if self.wait >= self.patience:
                self.model.stop_training = True

    def on_train_end(self, logs=None):
        if self.restore_best_weights and self.best_weights is not None:
            self.model.set_weights(self.best_weights)


class EarlyStoppingWrongMore2(EarlyStopping):
    expected = "early-stopping/never-stops"

    def on_epoch_end(self, epoch, logs):
        value = logs[self.monitor]
        if self.improves(value):
            self.best = value
            self.wait = 0
            self.best_weights = copy.deepcopy(self.model.get_weights())
        else:
            self.wait += 1
            if self.wait >= self.patience:
                self.stop_training = True

    def on_train_end(self, logs=None):
        if self.restore_best_weights and self.best_weights is not None:
            self.model.set_weights(self.best_weights)


class EarlyStoppingWrongMore3(EarlyStopping):
    expected = "early-stopping/tie-counts"

    def on_epoch_end(self, epoch, logs):
        value = logs[self.monitor]
        if self.improves(value) or value == self.best:
            self.best = value
            self.wait = 0
            self.best_weights = copy.deepcopy(self.model.get_weights())
        else:
            self.wait += 1
            if self.wait >= self.patience:
                self.model.stop_training = True

    def on_train_end(self, logs=None):
        if self.restore_best_weights and self.best_weights is not None:
            self.model.set_weights(self.best_weights)


class EarlyStoppingWrongMore4(EarlyStopping):
    expected = "ignores-a-setting"

    def on_epoch_end(self, epoch, logs):
        value = logs[self.monitor]
        if self.improves(value):
            self.best = value
            self.wait = 0
            self.best_weights = copy.deepcopy(self.model.get_weights())
        else:
            self.wait += 1
            if self.wait >= 4:
                self.model.stop_training = True

    def on_train_end(self, logs=None):
        if self.restore_best_weights and self.best_weights is not None:
            self.model.set_weights(self.best_weights)


class EarlyStoppingWrongMore5(EarlyStopping):
    expected = "early-stopping/best-not-kept"

    def on_epoch_end(self, epoch, logs):
        now = logs.get(self.monitor)
        better = self.improves(now)
        self.best = now
        self.wait = 0 if better else self.wait + 1
        if better:
            self.best, self.best_weights = now, self.model.get_weights()
        elif self.wait >= self.patience:
            self.model.stop_training = True

    def on_train_end(self, logs=None):
        if not self.restore_best_weights or self.best_weights is None:
            return
        self.model.set_weights(self.best_weights)


class EarlyStoppingWrongMore6(EarlyStopping):
    expected = "early-stopping/never-stops"

    def on_epoch_end(self, epoch, logs):
        now = logs.get(self.monitor)
        better = self.improves(now)
        self.wait = 0 if better else self.wait
        if better:
            self.best, self.best_weights = now, self.model.get_weights()
        elif self.wait >= self.patience:
            self.model.stop_training = True

    def on_train_end(self, logs=None):
        if not self.restore_best_weights or self.best_weights is None:
            return
        self.model.set_weights(self.best_weights)


class EarlyStoppingWrongMore7(EarlyStopping):
    expected = "early-stopping/tie-counts"

    def on_epoch_end(self, epoch, logs):
        now = logs.get(self.monitor)
        better = now == self.best or self.improves(now)
        self.wait = 0 if better else self.wait + 1
        if better:
            self.best, self.best_weights = now, self.model.get_weights()
        elif self.wait >= self.patience:
            self.model.stop_training = True

    def on_train_end(self, logs=None):
        if not self.restore_best_weights or self.best_weights is None:
            return
        self.model.set_weights(self.best_weights)


class EarlyStoppingWrongMore8(EarlyStopping):
    expected = "ignores-a-setting"

    def on_epoch_end(self, epoch, logs):
        now = logs.get(self.monitor)
        better = self.improves(now)
        self.wait = 0 if better else self.wait + 1
        if better:
            self.best, self.best_weights = now, self.model.get_weights()
        elif self.wait >= self.patience:
            self.model.stop_training = True

    def on_train_end(self, logs=None):
        if self.best_weights is None:
            return
        self.model.set_weights(self.best_weights)
