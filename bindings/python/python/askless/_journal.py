"""Answers that outlast a call."""

import json
from typing import Any

from . import _native
from ._classes import Classes


class Journal:
    """The answers and the seed of a run of `label`, in memory. It can be pickled.

    A run that is given the journal of an earlier one asks none of its questions again.
    """

    def __init__(self) -> None:
        self._inner = _native.Journal(b"")
        self._classes = Classes()

    @property
    def answers(self) -> dict[int, Any]:
        """The answer about each row, in the order asked. None is a skip."""
        lines = map(json.loads, self._inner.content().splitlines())
        return {
            line["row"] - 1: line["label"] and self._classes.value(line["label"])
            for line in lines
            if "row" in line
        }

    def __repr__(self) -> str:
        return f"<Journal of {len(self.answers)} answers>"

    def __getstate__(self) -> tuple[bytes, Classes]:
        return self._inner.content(), self._classes

    def __setstate__(self, state: tuple[bytes, Classes]) -> None:
        self._inner, self._classes = _native.Journal(state[0]), state[1]
