"""Label sensor data with few questions and a promise on wrong labels.

`label` and `replay` take a whole table, and a `Labeler` one reading at a time. An
`Auditor` puts your own model behind the promise. `curve` measures how hard a table is,
and `tune` learns a `Profile` for it.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ._native import VERSION

__version__: str = VERSION

__all__ = [
    "AsklessWarning",
    "Auditor",
    "Curves",
    "Decision",
    "Journal",
    "Labeler",
    "Labelled",
    "Profile",
    "Replayed",
    "Report",
    "StaleTicket",
    "Tally",
    "Tuned",
    "WrongLabels",
    "curve",
    "label",
    "replay",
    "tune",
]

if TYPE_CHECKING:
    from ._auditor import Auditor
    from ._calls import curve, label, replay, tune
    from ._journal import Journal
    from ._labeler import Labeler
    from ._messages import AsklessWarning
    from ._profile import Profile
    from ._results import Curves, Labelled, Replayed, Report, Tuned
    from ._stream import Decision, StaleTicket, Tally, WrongLabels
else:
    # The command needs none of these, and starts several times sooner without NumPy.
    _MODULES = "messages stream profile journal results labeler auditor calls".split()

    def __getattr__(name):
        for module in _MODULES if name in __all__ else ():
            if found := getattr(import_module(f"._{module}", __name__), name, None):
                return globals().setdefault(name, found)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return [*__all__, "__version__"]
