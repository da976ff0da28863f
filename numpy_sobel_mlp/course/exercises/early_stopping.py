"""The EarlyStopping exercise."""

from ...nn import EarlyStopping, Sequential
from ..exercise import Exercise
from ..general import IGNORES_A_SETTING
from ..mistake import Mistake, swaps
from ..trial import Output, Trial
from . import monitors


def observe(cls: type, trial: Trial) -> None:
    stopped = [_train(trial, *run) for run in monitors.runs(cls, trial, restore_best_weights=True)]
    output = Output("stopping", f"number of epochs in each of several runs{trial.kind}")
    lengths = [length for _, _, length in stopped]
    trial.record(*output, lengths)
    if lengths != list(trial.reference.outputs[output]):
        return  # which weights are the best depends on where the run stopped
    _finish(trial, stopped, f"in each of several runs{trial.kind}")
    if trial.kind == " for a loss":
        runs = monitors.runs(cls, trial, restore_best_weights=False)
        _finish(trial, [_train(trial, *run) for run in runs], "without restore_best_weights")


Stopped = tuple[EarlyStopping, Sequential, int]


def _train(trial: Trial, callback: EarlyStopping, model: Sequential, logs: list[dict]) -> Stopped:
    epoch = 0
    while epoch < len(logs) and not model.stop_training:
        monitors.stamp(model, epoch)
        trial.call(callback, "on_epoch_end", epoch, logs[epoch])
        epoch += 1
    return callback, model, epoch


def _finish(trial: Trial, stopped: list[Stopped], where: str) -> None:
    for callback, _, _ in stopped:
        trial.call(callback, "on_train_end", {})
    for store in ("params", "buffers"):
        epochs = [monitors.stamp_on(model, store) for _, model, _ in stopped]
        trial.record("restoring", f"epoch of the final {store} {where}", epochs)


SAVE, RESTORE = "self.model.get_weights()", "self.model.set_weights(self.best_weights)"
EVERY = "for layer in self.model.leaves() for a in"

MISTAKES = (
    Mistake(
        "early-stopping/patience-off-by-one",
        "You stop one epoch too late, or one too early.",
        (
            "With patience 2, and a best first epoch, after which epoch should training end?",
            "Count this epoch first, and then ask whether the patience is used up.",
            "Stop as soon as the number of bad epochs in a row equals `patience`.",
        ),
        monitors.OFF_BY_ONE,
    ),
    Mistake(
        "early-stopping/patience-never-reset",
        "You go on counting bad epochs after an improvement, so a run that is still getting "
        "better is stopped.",
        (
            "The epochs go bad, good, bad, good, bad. How long has the run been waiting?",
            "Patience is about bad epochs in a row.",
            "An improvement sets the count back to 0.",
        ),
        monitors.NEVER_RESET,
    ),
    Mistake(
        "early-stopping/wrong-direction",
        "You take the wrong direction for better: an accuracy should rise, and a loss fall.",
        (
            "Accuracy goes from 0.90 to 0.95. Which branch of your code runs?",
            "The same callback may watch either kind of number, and `self.mode` says which.",
            "`self.improves(value)` makes the comparison the right way round for both.",
        ),
        monitors.WRONG_WAY,
    ),
    Mistake(
        "early-stopping/best-not-kept",
        "You do not compare each epoch with the best one so far.",
        (
            "The accuracies are 0.9, 0.5, 0.6. Is the third an improvement?",
            "`self.best` is a record: it changes when it is beaten, and only then.",
            "On an improvement, best ← value. Otherwise it stays.",
        ),
        [monitors.BEST_IS_LAST],
    ),
    Mistake(
        "early-stopping/never-stops",
        "Your callback never stops a run, however long it goes without improving.",
        (
            "After a few bad epochs, what are `self.best` and `self.wait`?",
            "Three things must happen: the record is kept, bad epochs are counted, and `fit` "
            "is told. It looks at the model, not at the callback or at what you return.",
            "When the count reaches `patience`, `self.model.stop_training` becomes true.",
        ),
        swaps("self.model.stop_training", "self.stop_training"),
    ),
    Mistake(
        "early-stopping/tie-counts",
        "You count a tie as an improvement, so a run that has stopped changing never ends.",
        (
            "What does your code do if the accuracy is 0.97 for ever?",
            "Only a value that is strictly better is progress.",
            "`self.improves(value)` is false for a tie.",
        ),
        monitors.TIES,
    ),
    Mistake(
        "early-stopping/not-restored",
        "The model ends with its last weights, not its best. Either they are not put back, or "
        "you kept the very arrays that training went on changing.",
        (
            "Did you keep a copy of the best weights, or another name for the live ones?",
            "The optimiser changes arrays in place, and copying a dict or list does not copy "
            "the arrays in it. A run can also end by reaching its last epoch.",
            "`get_weights` gives copies. Hand them to `set_weights` when training ends.",
        ),
        [
            {SAVE: f"[a {EVERY} (*layer.params.values(), *layer.buffers.values())]"},
            {"is not None:": "is not None and self.model.stop_training:"},
        ],
    ),
    Mistake(
        "early-stopping/buffers-left-out",
        "You put back the best parameters, but batch norm keeps the last epoch's running "
        "statistics, which belong to other weights.",
        (
            "What does a layer use at test time besides its `params`?",
            "A model's state is its parameters and its buffers, from the same moment.",
            "`get_weights` and `set_weights` cover both.",
        ),
        [
            {
                SAVE: "[{k: a.copy() for k, a in p.params.items()} for p in self.model.leaves()]",
                RESTORE: "for layer, params in zip(self.model.leaves(), self.best_weights):\n"
                "    layer.params.update(params)",
            }
        ],
    ),
    IGNORES_A_SETTING.written_as(monitors.NO_MIN_DELTA, {"self.restore_best_weights and ": ""}),
)

EARLY_STOPPING = Exercise(
    "early-stopping",
    EarlyStopping,
    {"stopping": "on_epoch_end", "restoring": "on_train_end"},
    observe,
    kinds=tuple(monitors.RUNS),
    mistakes=MISTAKES,
    optional=("on_train_end",),
    given=f"{monitors.GIVEN} The model has `get_weights()` and `set_weights(weights)`, and "
    "`self.best_weights` starts as None.",
)
