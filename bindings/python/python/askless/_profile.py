"""Profiles, and the calls that they and keyword arguments define together."""

import tomllib
from collections.abc import Hashable, Iterable, Mapping
from os import PathLike
from typing import Any, Self, TypeAlias, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._classes import Classes
from ._messages import Rewording, tell
from ._settings import LabelerSettings, ProfileSettings, flags
from ._table import Column, Form, Matrix, read

Path: TypeAlias = str | PathLike[str]
Ranges: TypeAlias = Mapping[str, tuple[float, float]] | Iterable[tuple[float, float]]


class Profile:
    """All that defines a labeler: columns, window, ranges, settings and kernels.

    It never changes. Its file is the TOML that the command reads and writes.
    """

    _inner: _native.Profile
    _classes: dict[str, Hashable]

    def __init__(self, ranges: Ranges, **settings: Unpack[ProfileSettings]) -> None:
        """The profile for columns of which only the `ranges` are known.

        Those are pairs of a least and a greatest value, in order or by column name.
        """
        if not isinstance(ranges, Mapping):
            ranges = {f"x{number}": ends for number, ends in enumerate(ranges)}
        columns, pairs = list(map(str, ranges)), [_ends(*it) for it in ranges.items()]
        classes = Classes()
        call = _native.Call(flags(settings, ProfileSettings, classes), None)
        with Rewording():
            self._set(call.profile_of(columns, pairs), classes)

    def _set(self, native: _native.Profile, classes: Classes) -> Self:
        self._inner = native
        self._classes = {name: classes.value(name) for name in native.classes()}
        return self

    @classmethod
    def _of(cls, native: _native.Profile, classes: Classes) -> Self:
        return cls.__new__(cls)._set(native, classes)

    @classmethod
    def from_data(
        cls, X: Matrix, *, tasks: Column = None, **settings: Unpack[ProfileSettings]
    ) -> Self:
        """The profile that `label` and `replay` would use for X, with its ranges."""
        job = Job(None, settings, ProfileSettings, X, None, tasks)
        with Rewording():
            native, notes = job.call.profile_for(job.frame)
        tell(notes)
        return cls._of(native, job.classes)

    @classmethod
    def load(cls, path: Path) -> Self:
        """Reads a profile's file."""
        return cls._of(_native.Profile.load(path), Classes())

    @classmethod
    def from_toml(cls, text: str) -> Self:
        """Reads a profile's text."""
        return cls._of(_native.Profile(text), Classes())

    def save(self, path: Path) -> None:
        """Writes the profile's file, whole or not at all."""
        self._inner.save(path)

    def to_toml(self) -> str:
        """The text of its file."""
        return self._inner.to_toml()

    def to_rust(self) -> str:
        """Rust source that declares it as a constant, for firmware."""
        return self._inner.to_rust()

    def to_c(self, name: str) -> str:
        """A C header that declares it as `NAME_profile()`, for firmware."""
        return self._inner.to_c(name)

    def to_dict(self) -> dict[str, Any]:
        """The keys of its file, such as `["labeler"]["epsilon"]`."""
        return tomllib.loads(self.to_toml())

    def replace(self, **settings: Unpack[LabelerSettings]) -> Self:
        """The same profile with these settings in place of its own."""
        classes = Classes(self._classes)
        with Rewording():
            call = _call(self, settings, LabelerSettings, classes)
            return self._of(call.profile_of([], []), classes)

    def samples(
        self, X: Matrix, *, tasks: Column = None
    ) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
        """The `features` of each sample of X, and the row that has its label."""
        job = Job(self, {}, LabelerSettings, X, None, tasks)
        with Rewording():
            samples, notes = job.call.samples(job.frame)
        tell(notes)
        return samples

    @property
    def columns(self) -> list[str]:
        """The columns that it reads, in order."""
        return self._inner.columns()

    @property
    def features(self) -> list[str]:
        """A sample's features: the columns, or with a window `ax_mean` and so on."""
        return self._inner.features()

    @property
    def ranges(self) -> dict[str, tuple[float, float]]:
        """The range of each feature. Values beyond it are clipped."""
        pairs = zip(self.features, self.to_dict()["ranges"], strict=True)
        return {name: (float(low), float(high)) for name, (low, high) in pairs}

    @property
    def classes(self) -> list[Any]:
        """The classes that it knows from the start."""
        return list(self._classes.values())

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Profile):
            return NotImplemented
        return self._inner == other._inner

    def __hash__(self) -> int:
        return hash(tuple(self.columns))

    def __repr__(self) -> str:
        return f"<Profile of {self.columns}: {self.to_dict()['labeler']}>"


def _ends(column: str, ends: Any) -> tuple[float, float]:
    try:
        low, high = map(float, ends)
        if low <= high and np.isfinite(high - low):
            return low, high
    except (TypeError, ValueError):
        pass
    raise ValueError(
        f'column "{column}": a range is two numbers, the lower first: {ends!r}'
    )


def as_profile(profile: Profile | Path) -> Profile:
    return profile if isinstance(profile, Profile) else Profile.load(profile)


def _call(
    profile: Profile | None, settings: Mapping[str, Any], kind: type, classes: Classes
) -> _native.Call:
    words = flags(settings, kind, classes)
    off = [
        settings.get(name) is not None and not settings[name]
        for name in ("follow", "join")
    ]
    return _native.Call(words, profile._inner.without(*off) if profile else None)


class Job:
    """A table and its settings, as the library takes them."""

    frame: _native.Frame
    form: Form

    def __init__(
        self,
        profile: Profile | Path | None,
        settings: Mapping[str, Any],
        kind: type,
        X: Matrix,
        y: Column,
        tasks: Column,
        classes: Classes | None = None,
    ) -> None:
        saved = None if profile is None else as_profile(profile)
        self.classes = classes or Classes()
        self.classes.offer(saved._classes if saved else {})
        wanted = saved.columns if saved else None
        self.frame, self.form = read(X, y, tasks, wanted, self.classes)
        self.call = _call(saved, settings, kind, self.classes)
