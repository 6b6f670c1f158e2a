"""river's `EntropySampler` over its `KNNClassifier`."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
from answers import Answers
from peer import Decisions, Oracle, Peer, Setting
from numpy.typing import NDArray
from river import active, neighbors


class QuickSearch:
    """Stands in for `LazySearch`. A sample's one feature is its place in the stream."""

    dist_func = None

    def __init__(self, points: NDArray[np.float64], setting: Setting):
        digest = partial(nearest, setting["n_neighbors"])
        self.answers = Answers(points, setting["window_size"], digest)

    def clone(self, include_attributes: bool) -> "QuickSearch":
        return self

    def append(self, item: tuple[dict[str, int], int]) -> None:
        self.answers.add(item[0]["index"], item[1])

    def search(self, item: tuple[dict[str, int], None], n_neighbors: int) -> Any:
        labels, distances = self.answers.result(item[0]["index"])
        return [(None, label) for label in labels], distances


def nearest(
    count: int, squares: NDArray[np.float64], classes: NDArray[np.int64]
) -> list[Any]:
    # Squares are multiples of 2⁻¹⁶, so a key has room below for the answer's place.
    # Of equally near answers the oldest then comes first, as in `LazySearch`.
    keys = (squares * 2**40).astype(np.int64) + np.arange(len(classes))
    if len(classes) > count:
        keys = np.partition(keys, count - 1)[:, :count]
    keys.sort()
    labels, distances = classes[keys & (2**24 - 1)], np.sqrt(keys >> 24) / 256
    return list(zip(labels.tolist(), distances.tolist()))


def sample(
    samples: Iterable[dict[Any, Any]], engine: Any, oracle: Oracle, setting: Setting
) -> Decisions:
    classifier = neighbors.KNNClassifier(
        setting["n_neighbors"], engine, softmax=setting["softmax"]
    )
    sampler = active.EntropySampler(classifier, setting["discount_factor"], seed=1)
    first, every = setting["first"], setting["every"]
    for index, features in enumerate(samples):
        guess, ask = sampler.predict_one(features)
        # A sampler that knows one class is never in doubt, so it is made to ask too.
        if ask or index < first or index % every == 0:
            sampler.learn_one(features, oracle(index))
            guess = None
        yield guess


def plain(
    points: NDArray[np.float64], classes: int, oracle: Oracle, setting: Setting
) -> Decisions:
    samples = (dict(enumerate(point.tolist())) for point in points)
    engine = neighbors.LazySearch(setting["window_size"])
    return sample(samples, engine, oracle, setting)


def quick(
    points: NDArray[np.float64], classes: int, oracle: Oracle, setting: Setting
) -> Decisions:
    samples = ({"index": index} for index in range(len(points)))
    return sample(samples, QuickSearch(points, setting), oracle, setting)


RIVER = Peer(
    name="river",
    grid={
        "n_neighbors": [1, 2, 3, 4, 5, 7, 10, 15, 25],
        "window_size": [2**power for power in range(14)],
        "softmax": [False, True],
        "discount_factor": [float(f"{2 ** (n / 3):.2g}") for n in range(30, -19, -1)],
        "first": [2**power for power in range(11)],
        "every": sorted({round(2 ** (n / 3)) for n in range(3, 49)}, reverse=True),
    },
    throttles=["discount_factor", "every"],
    starts=[
        (1, 1, True, 2.0, 2, 32),  # asks when far from the last answer
        (5, 4, True, 0.5, 16, 64),
        (10, 128, True, 0.2, 16, 256),
        (3, 2048, False, 16.0, 32, 256),  # asks between classes
        (7, 2048, False, 0.5, 32, 64),
    ],
    plain=plain,
    quick=quick,
    checked=None,
)
