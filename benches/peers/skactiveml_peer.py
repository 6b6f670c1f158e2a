"""scikit-activeml's `VariableUncertainty` over its `ParzenWindowClassifier`.

Both go sample by sample, since `update` checks the budget only once for a batch.
The guess is the class with the most weight. `predict` would pick at random where
that weight is lost in rounding beside the prior.
"""

from typing import Any

import numpy as np
from answers import Answers
from peer import Decisions, Oracle, Peer, Setting
from numpy.typing import NDArray
from skactiveml.classifier import ParzenWindowClassifier
from skactiveml.stream import VariableUncertainty
from skactiveml.stream.budgetmanager import VariableUncertaintyBudgetManager


def budget_manager(setting: Setting) -> Any:
    knobs = {knob: setting[knob] for knob in ("theta", "s", "w", "budget")}
    return VariableUncertaintyBudgetManager(**knobs)


def plain(
    points: NDArray[np.float64], classes: int, oracle: Oracle, setting: Setting
) -> Decisions:
    strategy = VariableUncertainty(budget_manager(setting), setting["budget"], 1)
    classifier = ParzenWindowClassifier(
        metric_dict={"gamma": setting["gamma"]},
        classes=range(classes),
        class_prior=setting["class_prior"],
    ).fit([], [])
    answers: list[tuple[int, int]] = []
    for index in range(len(points)):
        candidate = points[index : index + 1]
        asked = strategy.query(candidate, classifier)
        strategy.update(candidate, asked)
        if asked:
            answers.append((index, oracle(index)))
            places, labels = zip(*answers[-setting["window"] :])
            classifier.fit(points[list(places)], labels)
        yield None if asked else int(classifier.predict_freq(candidate).argmax())


def quick(
    points: NDArray[np.float64], classes: int, oracle: Oracle, setting: Setting
) -> Decisions:
    """The strategy's own budget manager, fed by the same classifier in NumPy."""
    one_hot = np.eye(classes)

    def parzen(squares: NDArray[np.float64], labels: NDArray[np.int64]) -> list[Any]:
        weights = np.exp(-setting["gamma"] * squares) @ one_hot[labels]
        shares = weights + setting["class_prior"]
        utilities = 1 - shares.max(axis=1) / shares.sum(axis=1)
        return list(zip(weights.argmax(axis=1).tolist(), utilities[:, None]))

    answers = Answers(points, setting["window"], parzen)
    # Checking its arguments is most of the manager's work, and once is enough.
    manager = budget_manager(setting).update([], [])
    manager._validate_data = lambda utilities: utilities
    for index in range(len(points)):
        guess, utility = answers.result(index)
        asked = manager.query_by_utility(utility)
        manager.update(utility, asked)
        if asked:
            answers.add(index, oracle(index))
        yield None if asked else guess


SKACTIVEML = Peer(
    name="scikit-activeml",
    grid={
        "gamma": [2.0**power for power in range(-2, 15)],
        "class_prior": [1e-30, 1e-20, 1e-16]
        + [float(f"{10 ** (n / 2):.1g}") for n in range(-24, 3)],
        "window": [2**power for power in range(14)],
        "w": [10, 30, 100, 300, 1000, 3000, 10_000, 30_000, 100_000],
        "s": [1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 0.003, 0.01, 0.03, 0.1, 0.3],
        "theta": [n / 20 for n in range(3, 20)] + [0.98, 0.99, 0.999, 1.0],
        "budget": [float(f"{2 ** (n / 4):.3g}") for n in range(-56, 1)],
    },
    throttles=["class_prior", "theta", "budget"],
    starts=[
        (16.0, 0.01, 1, 100, 1e-7, 0.7, 1.0),  # asks when far from the last answer
        (64.0, 1e-4, 4, 100, 1e-7, 0.7, 1.0),
        (64.0, 1e-4, 128, 100, 1e-7, 0.9, 1.0),
        (16.0, 1e-12, 2048, 100, 1e-7, 0.7, 1.0),  # asks between classes
        (64.0, 1e-30, 2048, 100, 0.01, 1.0, 0.125),  # the default threshold
    ],
    plain=plain,
    quick=quick,
    checked=1000,
)
