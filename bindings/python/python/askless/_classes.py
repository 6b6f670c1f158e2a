"""The caller's label values, and the names by which the library knows them."""

import ast
import itertools
import sys
import warnings
from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from . import _native

# Even in four bytes each, so many characters are within the library's limit on a name.
_LONGEST = 250


def is_missing(value: object) -> bool:
    """Whether a value stands for no label: None, NaN, NaT, NA or a masked one."""
    if value is None or isinstance(value, float | np.floating):
        return value is None or bool(np.isnan(value))
    if isinstance(value, np.datetime64 | np.timedelta64):
        return bool(np.isnat(value))
    if isinstance(value, np.ndarray):
        return value is np.ma.masked
    pandas = sys.modules.get("pandas")
    return pandas is not None and (value is pandas.NA or value is pandas.NaT)


def from_name(name: str) -> Hashable:
    """The value of a name from a file: the literal that it spells, or else the text."""
    spelling = (
        name.rpartition(" #")[0] if name[-1:].isdigit() and ") #" in name else name
    )
    try:
        with warnings.catch_warnings(action="ignore"):
            value: Hashable = ast.literal_eval(spelling)
        hash(value)
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        return name
    return (
        value
        if value is not None and spelling in (repr(value), f"({value!r})")
        else name
    )


class Classes:
    """Gives each value a name of its own, which is its text where that can be.

    Values are one class if they are equal. The library would also merge "Walk" with
    "walk", and 1 with "1", so the later of two such gets another name.
    """

    def __init__(self, known: Mapping[str, Hashable] | None = None) -> None:
        self.is_for_file = False
        """Whether a string needs a name that `from_name` will not take for a number."""
        self._values = dict(known or {})
        self._names: dict[Hashable, str] = {}

    def meet(self, names: Iterable[str]) -> None:
        """Takes names that come from a file. A value with that text may yet claim one."""
        self.offer({it: from_name(it) for it in names if it not in self._values})

    def offer(self, known: Mapping[str, Hashable]) -> None:
        """The same for names that come with values."""
        self._values = {**known, **self._values}

    def value(self, name: str) -> Any:
        if name not in self._values:
            self.meet([name])
        return self._values[name]

    def find(self, value: Hashable) -> str | None:
        """The name of a value that has one, or that can claim one."""
        try:
            return self._names[value]
        except KeyError:
            taken = set(self._names.values())
        except TypeError:
            kind = type(value).__name__
            raise TypeError(f"a label must be hashable, and a {kind} is not") from None
        free = {it: name for name, it in self._values.items() if name not in taken}
        return free.get(value) or (str(value) if str(value) in free.values() else None)

    def name(self, value: Hashable) -> str:
        name = self.find(value) or self._new_name(value)
        if value not in self._names:
            self._names[value], self._values[name] = name, value
        return name

    def _new_name(self, value: Hashable) -> str:
        if is_missing(value):
            raise ValueError(f"{value!r} means no label, so it cannot be a class")
        taken = {None, *map(_native.class_key, self._values)}
        return next(
            it for it in self._spellings(value) if _native.class_key(it) not in taken
        )

    def _spellings(self, value: Hashable) -> Iterator[str]:
        plain = value.item() if isinstance(value, np.str_ | np.bytes_) else value
        text, literal = str(value), repr(plain)
        is_misread = (
            self.is_for_file and isinstance(value, str) and from_name(text) != text
        )
        if text.isprintable() and not is_misread:
            yield text
        literal = literal if literal.isprintable() else ascii(literal)
        yield literal
        for number in itertools.count(2):
            yield f"({literal[:_LONGEST]}) #{number}"
