"""What the calls on whole tables give."""

import html
import json
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._classes import Classes
from ._journal import Journal
from ._profile import Path, Profile
from ._table import Form

_Texts: TypeAlias = tuple[str, str, str]
_Rows: TypeAlias = tuple[list[str], NDArray[np.int16], NDArray[np.uint8]]


class Report:
    """A result. It prints as the command's summary, and a notebook shows its page."""

    notes: list[str]
    """What the command would say on standard error."""

    def __init__(self, texts: _Texts | Callable[[], _Texts], notes: list[str]) -> None:
        self._given = texts
        self.notes = notes

    def _texts(self) -> _Texts:
        given = self._given
        self._given = given = given() if callable(given) else given
        return given

    @cached_property
    def summary(self) -> dict[str, Any]:
        """What the command prints with `--json`."""
        return dict(json.loads(self._texts()[0]))

    def to_html(self) -> str:
        """The page that the command writes with `--report`."""
        return self._texts()[2]

    def __str__(self) -> str:
        return self._texts()[1]

    def _repr_html_(self) -> str:
        # A frame keeps the page's style and the notebook's apart.
        style = "width:100%;height:720px;border:0;resize:vertical"
        page = html.escape(self.to_html())
        return (
            f'<iframe title="askless" sandbox style="{style}" srcdoc="{page}"></iframe>'
        )

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_given": self._texts()}


class _Run(Report):
    samples: int
    """The rows, or with a window the windows. The other counts are of these too."""
    asked: int
    inferred: int
    unlabeled: int
    unanswered: int
    """The questions that got no answer."""
    allowance: int
    """The wrong labels that the promise allows."""
    seed: int

    def _fill(
        self, summary: dict[str, Any], rows: _Rows, classes: Classes, form: Form
    ) -> None:
        for (
            name
        ) in "samples asked inferred unlabeled unanswered allowance seed".split():
            setattr(self, name, summary[name])
        names, self._codes, self._sources = rows
        self._values, self._form = [classes.value(name) for name in names], form

    @cached_property
    def labels(self) -> Any:
        """Each row's label, as the value that y or the oracle gave for that class.

        It is a series if the rows came from pandas, and otherwise an array. A row without
        a label has None, or the missing value of its pandas type.
        """
        used, codes = np.unique(self._codes, return_inverse=True)
        values = [None if code < 0 else self._values[code] for code in used]
        return self._by_row(_array(values, self._form.dtype).take(codes), "assigned")

    @cached_property
    def source(self) -> Any:
        """How each row got it: "asked", "inferred", "joined", "given" or "unlabeled"."""
        return self._by_row(np.array(_native.SOURCES)[self._sources], "source")

    def _by_row(self, values: Any, name: str) -> Any:
        if self._form.index is None:
            return values
        import pandas

        dtype = object if values.dtype == object else None
        return pandas.Series(values, self._form.index, dtype, name)


def _array(values: list[Any], dtype: Any) -> Any:
    """An array that holds just these values: of the caller's `dtype`, if that can."""
    objects = np.fromiter(values, object, len(values))
    if hasattr(dtype, "construct_array_type"):
        import pandas

        if isinstance(dtype, pandas.CategoricalDtype):
            new = [it for it in values if it is not None and it not in dtype.categories]
            extended = dtype.categories.append(pandas.Index(new, tupleize_cols=False))
            dtype = pandas.CategoricalDtype(extended, dtype.ordered) if new else dtype
        with suppress(TypeError, ValueError):
            array = pandas.array(objects, dtype)
            if all(
                it is None or it == kept for it, kept in zip(values, array, strict=True)
            ):
                return array
    elif len(set(map(type, values))) == 1 and values[0] is not None:
        for choice in (dtype if isinstance(dtype, np.dtype) else None, None):
            with suppress(TypeError, ValueError, OverflowError):
                typed = np.array(values, choice)
                if typed.ndim == 1 and typed.tolist() == values:
                    return typed
    return objects


class Replayed(_Run):
    """What `replay` gives. The baselines are run when its summary or page is first used."""

    wrong: int
    """The inferred labels that are wrong."""
    joined: int

    def __repr__(self) -> str:
        return f"<Replayed: {self.samples} samples, {self.asked} asked, {self.wrong} wrong>"


class Labelled(_Run):
    """What `label` gives. Unlike in a replay, `asked` counts only the answers."""

    given: int
    partial: bool
    """Whether questions remain, since there was no oracle."""
    bound: int | None
    """The most wrong labels that the ledger allows for, if the method has one."""
    journal: Journal | Path
    """Where the answers are."""

    def __repr__(self) -> str:
        return f"<Labelled: {self.samples} samples, {self.asked} asked, {self.inferred} inferred>"


class Curves(Report):
    """What `curve` gives."""

    @cached_property
    def kernels(self) -> dict[str, dict[str, NDArray[np.float64]]]:
        """Each kernel's columns, from `lambda` to `cover`, with an entry for each scale."""
        return {
            kernel["name"]: {
                name: np.array(column, float)
                for name, column in kernel.items()
                if isinstance(column, list)
            }
            for kernel in self.summary["kernels"]
        }

    @property
    def scales(self) -> NDArray[np.float64]:
        """The first kernel's scales λ."""
        return np.array(self.summary["lambda"], float)

    @property
    def pairwise(self) -> NDArray[np.float64]:
        """Its share of the pairs that are closer than each scale and differ in label."""
        return np.array(self.summary["pairwise"], float)

    def __repr__(self) -> str:
        return f"<Curves of {list(self.kernels)}>"


class Tuned(Report):
    """What `tune` gives."""

    profile: Profile
    saved: float
    """The share of the defaults' questions that the best recipe saved on held-out data."""
    kept_defaults: bool
    """Whether the profile has the defaults, because too little was saved."""

    def __repr__(self) -> str:
        outcome = (
            "kept the defaults" if self.kept_defaults else f"saved {self.saved:.0%}"
        )
        return f"<Tuned: {outcome}>"
