"""A labeler to compare with, and the stream that it labels."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

Setting = dict[str, Any]
Oracle = Callable[[int], int]
# Each sample's inferred class, or None where the oracle was asked.
Decisions = Iterator[int | None]
Labeler = Callable[[NDArray[np.float64], int, Oracle, Setting], Decisions]


@dataclass(frozen=True)
class Stream:
    """askless's 8-bit coordinates over 256, which keeps all squared distances exact."""

    points: NDArray[np.float64]
    classes: list[int]


@dataclass(frozen=True)
class Peer:
    name: str
    grid: dict[str, Sequence[Any]]
    # The knobs whose values are in the order of asking more.
    throttles: list[str]
    # Where every search begins: a value for each knob, in the grid's order.
    starts: list[tuple[Any, ...]]
    # The library as it comes, and the same with quicker arithmetic.
    plain: Labeler
    quick: Labeler
    # How many samples the two are compared on, or None for all.
    checked: int | None


def decisions(labeler: Labeler, stream: Stream, setting: Setting) -> Decisions:
    """A peer is told the number of classes, and gets a label only from the oracle."""
    oracle = stream.classes.__getitem__
    return labeler(stream.points, max(stream.classes) + 1, oracle, setting)


def agrees(peer: Peer, stream: Stream, setting: Setting) -> bool:
    """Whether the quick peer decides as the plain one does."""
    plain, quick = (decisions(it, stream, setting) for it in (peer.plain, peer.quick))
    return list(islice(plain, peer.checked)) == list(islice(quick, peer.checked))
