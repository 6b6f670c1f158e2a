"""A peer's latest answers, and NumPy's distances to them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

MOST_AHEAD = 128

# Makes one result for each sample from its squared distances to the answers,
# and from their classes. Both go from the oldest answer to the latest.
Digest = Callable[[NDArray[np.float64], NDArray[np.int64]], list[Any]]


class Answers:
    """While no answer comes, it works ever further ahead. An answer voids that work."""

    def __init__(self, points: NDArray[np.float64], window: int, digest: Digest):
        self.points, self.window, self.digest = points, window, digest
        # |p − q|² is the product of (p, |p|², 1) and (−2q, 1, |q|²).
        squares, ones = (points**2).sum(axis=1), np.ones(len(points))
        self.queries = np.column_stack([points, squares, ones])
        self.stored = np.empty_like(self.queries)
        self.classes = np.empty(len(points), np.int64)
        self.count = self.latest = self.start = 0
        self.ready: list[Any] = []

    def add(self, index: int, label: int) -> None:
        self.stored[self.count, :-2] = -2 * self.points[index]
        self.stored[self.count, -2:] = 1, self.queries[index, -2]
        self.classes[self.count] = label
        self.count, self.latest, self.ready = self.count + 1, index, []

    def result(self, index: int) -> Any:
        if index >= self.start + len(self.ready):
            ahead = min(index - self.latest + 3, MOST_AHEAD)
            held = slice(max(self.count - self.window, 0), self.count)
            squares = self.queries[index : index + ahead] @ self.stored[held].T
            self.start, self.ready = index, self.digest(squares, self.classes[held])
        return self.ready[index - self.start]
