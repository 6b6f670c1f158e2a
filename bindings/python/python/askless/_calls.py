"""The subcommands, on tables in memory."""

import inspect
import json
from collections.abc import Callable, Hashable, Iterable
from typing import Unpack

from . import _native
from ._classes import Classes, is_missing
from ._journal import Journal
from ._messages import Rewording, tell
from ._profile import Job, Path, Profile
from ._results import Curves, Labelled, Replayed, Tuned
from ._settings import CurveSettings, LabelSettings, ReplaySettings, TuneSettings
from ._table import Column, Matrix


def replay(
    X: Matrix,
    y: Column,
    *,
    tasks: Column = None,
    profile: Profile | Path | None = None,
    **settings: Unpack[ReplaySettings],
) -> Replayed:
    """Shows what a labeler would do with labelled rows, as `askless replay` does.

    A label in y is read only to answer a question, and to score. The settings are the
    command's flags, such as `epsilon=0.02`, `window=100` or `delay=25`, and override the
    profile's. The seed is 1 unless it is given.
    """
    job = Job(profile, settings, ReplaySettings, X, y, tasks)
    with Rewording():
        (native, counts, rows), notes = job.call.replay(job.frame)
    result, summary = Replayed(native.report, tell(notes)), json.loads(counts)
    result._fill(summary, rows, job.classes, job.form)
    result.wrong, result.joined = summary["wrong"], summary["joined"]
    return result


def label(
    X: Matrix,
    oracle: Callable[[int], Hashable] | None,
    *,
    y: Column = None,
    tasks: Column = None,
    profile: Profile | Path | None = None,
    journal: Journal | Path | None = None,
    undo: bool = False,
    classes: Iterable[Hashable] = (),
    **settings: Unpack[LabelSettings],
) -> Labelled:
    """Labels every row of X and asks about few, as `askless label` does.

    `oracle(row)` gets a row's position from 0, and returns its label or None to skip it.
    Without an oracle, the rows that the journal does not reach stay unlabeled. `y` has
    the labels that are known already, with None or NaN for the others.

    Each answer goes to the `journal`: a file, a `Journal`, or by default a new one. An
    exception, from the oracle or from Ctrl-C, has it as `askless_journal`. Give that to
    the same call, and it goes on where it stopped; `undo` first takes back one answer.
    `classes` are values to use for the names in a journal's or a profile's file.

    The settings are the command's flags. Without a seed, a fresh one is journalled.
    """
    if oracle is not None and not callable(oracle):
        raise TypeError(
            "the oracle must be a function from a row's position to its label"
        )
    if inspect.iscoroutinefunction(oracle):
        raise TypeError(
            "the oracle cannot be async; a `Labeler` takes answers that come later"
        )
    journal = Journal() if journal is None else journal
    known = journal._classes if isinstance(journal, Journal) else Classes()
    known.is_for_file = not isinstance(journal, Journal)
    job = Job(profile, settings, LabelSettings, X, y, tasks, known)
    for value in classes:
        known.name(value)

    def ask(row: int, names: list[str]) -> str | None:
        assert oracle is not None
        known.meet(names)
        answer = oracle(row)
        try:
            name = None if is_missing(answer) else known.name(answer)
        except TypeError as error:
            raise TypeError(f"the answer about row {row} (from 0): {error}") from None
        # The library refuses it too, but counts rows from 1.
        if len(names) == _native.MAX_CLASSES and name is not None and name not in names:
            raise ValueError(
                f"the answer about row {row} (from 0): with {answer!r} there are more "
                f"than {len(names)} classes"
            )
        return name

    store = journal._inner if isinstance(journal, Journal) else journal
    asker = None if oracle is None else ask
    try:
        with Rewording():
            (texts, rows), notes = job.call.label(job.frame, asker, store, undo)
        result = Labelled(texts, tell(notes))
        summary, result.journal = result.summary, journal
        result._fill(summary, rows, known, job.form)
        result.given, result.partial = summary["given"], summary["partial"]
        result.bound = summary["wrong_labels"] and summary["wrong_labels"]["bound"]
        return result
    except BaseException as error:
        _attach(journal, error)
        raise


def _attach(journal: Journal | Path, error: BaseException) -> None:
    # A frozen exception refuses attributes, and with them notes, but has a dictionary.
    vars(error)["askless_journal"] = journal
    if isinstance(journal, Journal) and (answers := len(journal.answers)):
        vars(error).setdefault("__notes__", []).append(
            f"askless has kept the answers so far ({answers}). To go on, repeat the call "
            "with journal=error.askless_journal; at a prompt, the error is sys.last_value."
        )


def curve(
    X: Matrix,
    y: Column,
    *,
    tasks: Column = None,
    profile: Profile | Path | None = None,
    **settings: Unpack[CurveSettings],
) -> Curves:
    """Measures how often close samples differ in label, as `askless curve` does.

    The settings are the command's flags, with `scales` for `--lambda`, and `kernels` for
    a list of `--kernel`s. Rows without a label are left out.
    """
    job = Job(profile, settings, CurveSettings, X, y, tasks)
    with Rewording():
        texts, notes = job.call.curve(job.frame)
    return Curves(texts, tell(notes))


def tune(
    X: Matrix,
    y: Column,
    *,
    tasks: Column = None,
    profile: Profile | Path | None = None,
    **settings: Unpack[TuneSettings],
) -> Tuned:
    """Learns the profile that asks least on held-out rows, as `askless tune` does.

    The settings are the command's flags. Rows without a label are left out.
    """
    job = Job(profile, settings, TuneSettings, X, y, tasks)
    with Rewording():
        (texts, native), notes = job.call.tune(job.frame)
    result = Tuned(texts, tell(notes))
    result.profile = Profile._of(native, job.classes)
    result.saved, result.kept_defaults = (
        result.summary["saved"],
        result.summary["kept_defaults"],
    )
    return result
