"""The caller's arrays and frames, as the library's rows."""

import sys
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._classes import Classes, is_missing

Matrix: TypeAlias = Any
"""A row for each reading: a NumPy array, a pandas frame, or lists of numbers."""
Column: TypeAlias = Any
"""A value for each row: an array, a series, a list, or the name of a frame's column."""


def is_pandas(value: object, *kinds: str) -> bool:
    """Whoever has such a value has imported pandas, so askless need not."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and any(
        isinstance(value, getattr(pandas, it)) for it in kinds
    )


@dataclass(frozen=True)
class Form:
    """What results take over from the caller's input."""

    index: Any
    """The index of the rows, if they came from pandas."""
    dtype: Any
    """That of the labels, if they had one."""


def read(
    X: Matrix, y: Column, tasks: Column, wanted: Sequence[str] | None, classes: Classes
) -> tuple[_native.Frame, Form]:
    """`wanted` are a profile's columns."""
    if is_pandas(X, "DataFrame"):
        (y, of_y), (tasks, of_tasks) = (
            _own_column(X, y, "y"),
            _own_column(X, tasks, "tasks"),
        )
        X = X.drop(columns=[*of_y, *of_tasks]) if of_y or of_tasks else X
    indexes = (it.index for it in (X, y) if is_pandas(it, "DataFrame", "Series"))
    form = Form(next(indexes, None), getattr(y, "dtype", None))
    values, columns = numbers(X, wanted)
    labels = coded_tasks = None
    if y is not None:
        found, codes = _factorize(y, "y", len(values))
        if len(found) > _native.MAX_CLASSES:
            raise ValueError(
                f"y has {len(found)} classes; the limit is {_native.MAX_CLASSES}"
            )
        labels = [classes.name(value) for value in found], codes
    if tasks is not None:
        found, codes = _factorize(tasks, "tasks", len(values))
        if codes.min(initial=0) < 0:
            raise ValueError(f"row {codes.argmin()} (from 0) has no task")
        coded_tasks = [str(number) for number in range(len(found))], codes
    return _native.Frame(values, columns, labels, coded_tasks), form


def _own_column(frame: Any, column: Column, what: str) -> tuple[Column, list[Hashable]]:
    """The column, and its name if the frame has it. There it must not be a feature."""
    if isinstance(column, str | int | np.integer):
        if column not in frame.columns:
            raise ValueError(f"X has no column {column!r}, which `{what}` names")
        return frame[column], [column]
    name = column.name if is_pandas(column, "Series") else None
    is_own = name is not None and name in frame.columns and _agrees(frame[name], column)
    return column, [name] if is_own else []


def _agrees(own: Any, column: Any) -> bool:
    """Whether a series is the frame's own, perhaps in another type or with gaps."""
    if own.equals(column):
        return True
    if own.shape != column.shape:
        return False
    known = column.notna().to_numpy()
    own, column = own[known], column[known]
    return not own.hasnans and np.array_equal(own.to_numpy(), column.to_numpy())


def numbers(X: Matrix, wanted: Sequence[str] | None) -> tuple[NDArray[Any], list[str]]:
    """The values as an aligned matrix of floats, and the name of each column."""
    names = None
    if is_pandas(X, "Series"):
        X = X.to_frame()
    if is_pandas(X, "DataFrame"):
        X, names = _named(X, wanted)
        X = _frame_values(X)
    values = _array(X)
    if values.ndim == 1:
        values = values[:, None]
    if values.ndim != 2:
        raise ValueError(f"X needs rows and columns, and has the shape {values.shape}")
    width = values.shape[1]
    if wanted is not None and len(wanted) != width:
        if not (places := array_places(wanted, width)):
            raise ValueError(
                f"the profile reads {len(wanted)} columns, and X has {width}"
            )
        values = values[:, places]
    names = list(wanted or names or (f"x{number}" for number in range(width)))
    return floats(values, names), names


def array_places(names: Sequence[str], width: int) -> list[int] | None:
    """Where an array has these columns, if they are its own. Tuning may drop some."""
    places = {f"x{place}": place for place in range(width)}
    return [places[name] for name in names] if places.keys() >= set(names) else None


def floats(values: NDArray[Any], names: Sequence[str]) -> NDArray[Any]:
    """A matrix, or one row, in a type that the library takes."""
    if values.dtype.kind not in "biuf":
        for place, value in np.ndenumerate(values):
            if not (is_missing(value) or _is_number(value)):
                row = f"row {place[0]} (from 0), " if len(place) > 1 else ""
                column = names[place[-1]] if place[-1] < len(names) else place[-1]
                raise TypeError(
                    f'{row}column "{column}": {value!r} is not a real number'
                )
        values = np.where(np.vectorize(is_missing, [bool])(values), np.nan, values)
    if values.dtype in (np.float32, np.float64) and values.flags.aligned:
        return values
    # What overflows is refused later, with its row and column.
    with np.errstate(over="ignore"):
        return values.astype(np.float64)


def _is_number(value: object) -> bool:
    others = str | bytes | complex | np.complexfloating | np.datetime64 | np.timedelta64
    return hasattr(value, "__float__") and not isinstance(
        value, others | np.ndarray | np.void
    )


def unmasked(values: Any) -> Any:
    """With NaN for what is masked. `np.asarray` would give the value under the mask."""
    if (
        isinstance(values, np.ndarray)
        and hasattr(values, "mask")
        and np.ma.is_masked(values)
    ):
        return np.where(values.mask, np.nan, values)
    return values


def _array(X: Matrix) -> NDArray[Any]:
    if isinstance(X, np.ndarray):
        return np.asarray(unmasked(X))
    if isinstance(X, list | tuple) and X and hasattr(X[0], "__len__"):
        for number, row in enumerate(X):
            if not hasattr(row, "__len__") or len(row) != len(X[0]):
                raise ValueError(f"row {number} (from 0) is not as long as the first")
        X = [unmasked(row) for row in X]
    values = np.asarray(X)
    if values.ndim == 0:
        raise TypeError(f"X must be an array or a frame, not a {type(X).__name__}")
    # One string among numbers turns them all to text, which would hide the one at fault.
    return values if values.dtype.kind in "biuf" else np.asarray(X, dtype=object)


def _named(frame: Any, wanted: Sequence[str] | None) -> tuple[Any, list[str] | None]:
    """The `wanted` columns by name. Where either side has no names, they go by place."""
    if list(frame.columns) == list(range(frame.shape[1])):
        return frame, None
    names = [str(name) for name in frame.columns]
    for name in names if wanted is None else wanted:
        if names.count(name) > 1:
            raise ValueError(f'X has two columns named "{name}"')
    if wanted is None:
        return frame, names
    if lacking := [name for name in wanted if name not in names]:
        if array_places(wanted, len(names)) == list(range(len(names))):
            return frame, None
        raise ValueError(f'X has no column "{lacking[0]}", which the profile reads')
    return frame.iloc[:, [names.index(name) for name in wanted]], list(wanted)


def _frame_values(frame: Any) -> NDArray[Any]:
    values: NDArray[Any]
    if not all(dtype.kind in "biuf" for dtype in frame.dtypes):
        values = frame.astype(object).to_numpy()
    elif all(dtype == np.float32 for dtype in frame.dtypes):
        values = frame.to_numpy()
    else:
        values = frame.to_numpy(np.float64, na_value=np.nan)
    return values


def _factorize(
    column: Column, what: str, rows: int
) -> tuple[list[Any], NDArray[np.int32]]:
    """The distinct values, and each row's place among them or -1."""
    if isinstance(column, str | bytes | set | dict) or not hasattr(column, "__len__"):
        raise TypeError(
            f"`{what}` needs a value for each row, or a frame to name a column of"
        )
    if getattr(column, "ndim", 1) != 1:
        raise ValueError(
            f"`{what}` must be one column, and has the shape {column.shape}"
        )
    if len(column) != rows:
        raise ValueError(f"`{what}` has {len(column)} values, and X has {rows} rows")
    lengths = None
    if is_pandas(column, "Series", "Index", "Categorical") and column.dtype != object:
        codes, distinct = column.factorize()
        return distinct.tolist(), codes.astype(np.int32)
    if type(column) is np.ndarray and column.dtype != object and rows:
        # In a recording, labels come in runs. Only the first of each becomes an object.
        starts = np.flatnonzero(np.r_[True, column[1:] != column[:-1]])
        column, lengths = column[starts], np.diff(starts, append=rows)
    values = column.tolist() if hasattr(column, "tolist") else list(column)
    try:
        found = [value for value in dict.fromkeys(values) if not is_missing(value)]
    except TypeError as error:
        row = next(row for row, value in enumerate(values) if not _is_hashable(value))
        raise TypeError(f"row {row} (from 0) of `{what}`: {error}") from None
    places = {value: place for place, value in enumerate(found)}
    codes = np.fromiter(map(places.get, values, repeat(-1)), np.int32, len(values))
    return found, codes if lengths is None else codes.repeat(lengths)


def _is_hashable(value: object) -> bool:
    try:
        hash(value)
    except TypeError:
        return False
    return True
