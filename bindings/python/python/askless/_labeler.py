"""The labeler that a device runs."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from ._profile import Path, Profile, as_profile
from ._settings import LabelerSettings
from ._stream import Decision, Stream
from ._table import Matrix, array_places, floats, is_pandas, numbers, unmasked


class Labeler(Stream):
    """Decides about one reading at a time, in constant memory. It can be pickled whole.

    A reading is a sequence of numbers in the order of the profile's columns, or a
    dictionary, a series or a named tuple that has those columns.

    One thread at a time may use it.
    """

    _HAS_PREDICTOR = True

    def __init__(
        self,
        profile: Profile | Path,
        *,
        seed: int | None = None,
        classes: Iterable[Hashable] = (),
        **settings: Unpack[LabelerSettings],
    ) -> None:
        """The settings override the profile's. Without a seed, a fresh one is drawn.

        `classes` are values to use for the names in a profile's file.
        """
        super().__init__(as_profile(profile).replace(**settings), seed, classes)
        self._columns, self._features = self._profile.columns, self._profile.features

    @property
    def profile(self) -> Profile:
        """Its profile, with the settings in force."""
        return self._profile

    @property
    def clipped(self) -> int:
        """How many values have been out of their range."""
        return self._inner.clipped()

    def decide(self, reading: Any) -> Decision | None:
        """Takes a reading. With a window, it gives None unless the reading ends one."""
        decided = self._inner.decide(_vector(reading, self._columns))
        return decided and self._decision(*decided)

    def decisions(self, X: Matrix) -> Iterator[tuple[int, Decision]]:
        """Takes the rows of X as the loop advances, and gives each decision with its row."""
        for row, reading in enumerate(numbers(X, self._columns)[0]):
            try:
                decision = self.decide(reading)
            except ValueError as error:
                raise ValueError(f"row {row} (from 0), {error}") from None
            if decision:
                yield row, decision

    def teach(self, features: Any, label: Hashable) -> None:
        """Learns a label that was not asked for. It counts towards no promise.

        With a window, the `features` are a window's, as from `Profile.samples`.
        """
        self._inner.teach(_vector(features, self._features), self._number(label))
        self._hear(label)

    def classify(self, features: Any) -> Any:
        """Its best guess, or None. This changes nothing, and no promise covers it."""
        return self._value(self._inner.classify(_vector(features, self._features)))

    def end_task(self) -> None:
        """Tells the profile's pair counters that a new task begins, such as a new wearer."""
        self._inner.end_task()


def _vector(values: Any, names: Sequence[str]) -> NDArray[np.float64]:
    if type(values) is not np.ndarray:
        if isinstance(values, tuple) and hasattr(values, "_fields"):
            values = _fields(values, names)
        if isinstance(values, Mapping) or is_pandas(values, "Series"):
            values = _by_name(
                {str(name): value for name, value in values.items()}, names
            )
        values = unmasked(values)
        array = np.asarray(values)
        values = array if array.dtype.kind in "biuf" else np.asarray(values, object)
    if values.ndim > 1:
        raise ValueError(f"give one row, not the shape {values.shape}")
    if values.size > len(names) and (places := array_places(names, values.size)):
        values = values[places]
    return floats(values.reshape(-1), names).astype(np.float64, copy=False)


def _fields(row: Any, names: Sequence[str]) -> dict[str, Any]:
    """A named tuple's values. `itertuples` calls a column `_1` if it is no identifier."""
    renamed = {f"_{place}": name for place, name in enumerate(names)}
    renamed = renamed if len(row) == len(names) else {}
    fields = [renamed.get(field, field) for field in row._fields]
    return dict(zip(fields, row, strict=True))


def _by_name(values: dict[str, Any], names: Sequence[str]) -> list[Any]:
    """As with a frame's columns: where either side has no names, they go by place."""
    if lacking := [name for name in names if name not in values]:
        places = [str(place) for place in range(len(values))]
        if list(values) == places or list(names) == [f"x{place}" for place in places]:
            return list(values.values())
        raise ValueError(
            f'there is no value for "{lacking[0]}", which the profile reads'
        )
    return [values[name] for name in names]
