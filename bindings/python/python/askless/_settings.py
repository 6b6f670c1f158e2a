"""Keyword arguments. Each means what the command's flag does, and is read by its code."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict

import numpy as np

from ._classes import Classes

Share: TypeAlias = float | str
"""As in 0.05 or "5%"."""


class AuditorSettings(TypedDict, total=False):
    promise: Literal["sure", "average"] | None
    epsilon: Share | None
    delta: Share | None
    answer_rate: Share | None
    tickets: int | None
    horizon: int | Literal["all", "none"] | None
    follow: bool | None
    join: bool | None
    budget: tuple[int, int] | str | None
    protect: Mapping[Any, Share | tuple[Share, int]] | None


class WindowSettings(TypedDict, total=False):
    window: int | None
    hop: int | None
    bands: int | Literal["auto", "none"] | None
    rate: float | None
    label_at: Literal["centre", "center", "end"] | None
    range: tuple[float, float] | None


class LabelerSettings(AuditorSettings, total=False):
    method: str | None
    memory: int | str | None


class ProfileSettings(LabelerSettings, WindowSettings, total=False):
    pass


class RunSettings(ProfileSettings, total=False):
    seed: int | None
    per_task: bool | None


class ReplaySettings(RunSettings, total=False):
    delay: int | None
    drop: Share | None


class LabelSettings(RunSettings, total=False):
    keep_answers: bool | None


class TuneSettings(RunSettings, total=False):
    kernels: str | Sequence[str] | None
    rank: int | None
    adapt: bool | None
    warm: int | None
    online: bool | None
    keep_features: bool | None
    gap: int | None
    rule: Literal["equal-share", "18", "24", "27"] | None
    dimension: int | None
    exponent: int | None


class CurveSettings(WindowSettings, total=False):
    kernels: str | Sequence[str] | None
    scales: Iterable[float] | None
    raw: bool | None
    gap: int | None
    sample: int | None
    delta: Share | None
    seed: int | None


_SWITCHES = {
    "follow",
    "join",
    "per_task",
    "keep_answers",
    "online",
    "keep_features",
    "raw",
}
_FLAGS = {"kernels": "kernel", "scales": "lambda"}
_JOINTS = {"budget": "/", "range": ":", "scales": ","}


def flags(settings: Mapping[str, Any], kind: type, classes: Classes) -> list[str]:
    """`kind` is the one of the types above that lists the caller's keywords."""
    if unknown := settings.keys() - kind.__annotations__:
        known = ", ".join(sorted(kind.__annotations__))
        raise TypeError(
            f"there is no setting {min(unknown)!r} here; choose from {known}"
        )
    given = ((name, value) for name, value in settings.items() if value is not None)
    return [
        f"--{_FLAGS.get(name, name).replace('_', '-')}{ending}"
        for name, value in given
        for ending in _endings(name, value, classes)
    ]


def _endings(name: str, value: Any, classes: Classes) -> Iterator[str]:
    """What follows the flag, for each time that it is to be given."""
    if name in _SWITCHES:
        if not isinstance(value, bool | np.bool_):
            raise TypeError(f"`{name}` is True or False, not {value!r}")
        yield from [""] if value else []
    elif name == "protect":
        if not isinstance(value, Mapping):
            raise TypeError("`protect` maps each class to its ε, as in {'fall': 0.2}")
        label: Hashable
        for label, promise in value.items():
            yield f"={classes.name(label)}:{_joined(promise, '@')}"
    elif name == "kernels" and not isinstance(value, str):
        yield from (f"={kernel}" for kernel in value)
    else:
        yield f"={_joined(value, _JOINTS[name]) if name in _JOINTS else value}"


def _joined(value: object, joint: str) -> str:
    if isinstance(value, Iterable) and not isinstance(value, str):
        return joint.join(map(str, value))
    return str(value)
