import copy

from numpy_sobel_mlp.nn.callbacks import EarlyStopping


class EarlyStoppingWrongOdd1(EarlyStopping):
    expected = "early-stopping/not-restored"

    def on_epoch_end(self, epoch, logs):
        value = logs[self.monitor]
        if self.improves(value):
            self.best = value
            self.wait = 0
            self.best_weights = copy.deepcopy(self.model.get_weights())
        else:
            self.wait += 1
            if self.wait >= self.patience:
                self.model.stop_training = True

    def on_train_end(self, logs=None):
        if self.restore_best_weights and self.model.stop_training:
            self.model.set_weights(self.best_weights)


class EarlyStoppingWrongOdd2(EarlyStopping):
    expected = "early-stopping/patience-off-by-one"

    def on_epoch_end(self, epoch, logs):
        value = logs[self.monitor]
        if self.improves(value):
            self.best = value
            self.wait = 1
            self.best_weights = copy.deepcopy(self.model.get_weights())
        else:
            self.wait += 1
            if self.wait >= self.patience:
                self.model.stop_training = True

    def on_train_end(self, logs=None):
        if self.restore_best_weights and self.best_weights is not None:
            self.model.set_weights(self.best_weights)


class EarlyStoppingWrongOdd3(EarlyStopping):
    expected = "early-stopping/patience-never-reset"

    def on_epoch_end(self, epoch, logs):
        value = logs[self.monitor]
        if self.improves(value):
            self.best = value
            self.best_weights = copy.deepcopy(self.model.get_weights())
        else:
            self.wait += 1
            if self.wait >= self.patience:
                self.model.stop_training = True

    def on_train_end(self, logs=None):
        if self.restore_best_weights and self.best_weights is not None:
            self.model.set_weights(self.best_weights)


class EarlyStoppingWrongOdd4(EarlyStopping):
    expected = "early-stopping/wrong-direction"

    def on_epoch_end(self, epoch, logs):
        value = logs[self.monitor]
        if epoch == 0 or value < self.best:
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


class EarlyStoppingWrongOdd5(EarlyStopping):
    expected = "early-stopping/buffers-left-out"

    def on_epoch_end(self, epoch, logs):
        value = logs[self.monitor]
        if self.improves(value):
            self.best = value
            self.wait = 0
            self.best_weights = copy.deepcopy([a.params for a in self.model.layers])
        else:
            self.wait += 1
            if self.wait >= self.patience:
                self.model.stop_training = True

    def on_train_end(self, logs=None):
        if self.restore_best_weights and self.best_weights is not None:
            for layer, saved in zip(self.model.layers, self.best_weights, strict=False):
                layer.params.update(saved)


class EarlyStoppingWrongOdd6(EarlyStopping):
    expected = "early-stopping/patience-off-by-one"

    def on_epoch_end(self, epoch, logs):
        now = logs.get(self.monitor)
        better = self.improves(now)
        self.wait = 0 if better else self.wait + 1
        if better:
            self.best, self.best_weights = now, self.model.get_weights()
        elif self.wait == self.patience + 1:
            self.model.stop_training = True

    def on_train_end(self, logs=None):
        if not self.restore_best_weights or self.best_weights is None:
            return
        self.model.set_weights(self.best_weights)


class EarlyStoppingWrongOdd7(EarlyStopping):
    expected = "early-stopping/not-restored"

    def on_epoch_end(self, epoch, logs):
        now = logs.get(self.monitor)
        better = self.improves(now)
        self.best_weights = self.model.get_weights()
        self.wait = 0 if better else self.wait + 1
        if better:
            self.best, self.best_weights = now, self.model.get_weights()
        elif self.wait >= self.patience:
            self.model.stop_training = True

    def on_train_end(self, logs=None):
        if not self.restore_best_weights or self.best_weights is None:
            return
        self.model.set_weights(self.best_weights)


class EarlyStoppingWrongOdd8(EarlyStopping):
    expected = "early-stopping/patience-never-reset"

    def on_epoch_end(self, epoch, logs):
        now = logs.get(self.monitor)
        better = self.improves(now)
        self.wait += not better
        if better:
            self.best, self.best_weights = now, self.model.get_weights()
        elif self.wait >= self.patience:
            self.model.stop_training = True

    def on_train_end(self, logs=None):
        if not self.restore_best_weights or self.best_weights is None:
            return
        self.model.set_weights(self.best_weights)
