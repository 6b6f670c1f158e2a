"""What a `Labeler` and an `Auditor` share: questions, answers and the ledger."""

import operator
import secrets
from collections.abc import Hashable, Iterable
from copy import deepcopy
from typing import Any, Literal, NamedTuple, Self, TypeAlias

from . import _native
from ._classes import Classes
from ._messages import Rewording
from ._profile import Profile

Action: TypeAlias = Literal["infer", "ask", "unlabeled", "follow", "join"]


class Decision(NamedTuple):
    """What to do with a sample.

    infer: give it `label`.
    ask: put it to the oracle, and hand in the answer with `ticket` whenever it comes.
    follow: it takes the answer to the open question `ticket`, as an inferred label.
    join: that question is now about it too. Decline unless one answer holds for all.
    unlabeled: no ticket was free, or the budget was spent. No promise covers `guess`.
    """

    action: Action
    sample: int
    """Its place in the stream, from 0."""
    label: Any = None
    ticket: int | None = None
    guess: Any = None


class Tally(NamedTuple):
    """The counts so far. Each sample is asked, inferred, joined or unlabeled."""

    samples: int
    asked: int
    inferred: int
    joined: int
    unlabeled: int
    """With those that still wait for an answer."""
    answered: int
    unanswered: int
    """The questions that were declined or have expired."""
    caught: int
    """The answers that proved a guess wrong."""


class WrongLabels(NamedTuple):
    """What the ledger says of the wrong labels, without knowing the truth."""

    bound: int
    """Under "sure" there are no more, with probability 1 - δ. Under "average" it bounds
    only their mean over runs."""
    estimate: int
    """Their likely number, which is coarse."""


class StaleTicket(LookupError):
    """The question was answered or declined already, has expired, or was never asked."""


def _seed(seed: int | None) -> int:
    seed = secrets.randbits(48) if seed is None else operator.index(seed)
    if not 0 <= seed < 2**64:
        raise ValueError(f"a seed is from 0 to 2**64 - 1, not {seed}")
    return seed


class Stream:
    _HAS_PREDICTOR: bool

    seed: int
    """The seed that it started with."""

    def __init__(
        self, profile: Profile, seed: int | None, classes: Iterable[Hashable]
    ) -> None:
        if profile.to_dict()["labeler"].get("horizon") == "all":
            raise ValueError(
                'horizon="all" is the length of a table, and a stream has none; give the '
                'number of labels that you will record at least, or "none"'
            )
        self._profile, self.seed = profile, _seed(seed)
        self._classes = Classes(profile._classes)
        for value in classes:
            self._classes.name(value)
        # By label. A class gets its number only when the labeler hears of it.
        self._names = list(profile._classes)
        self._waiting: dict[int, list[int]] = {}
        self._inner = self._start()

    def _start(self) -> _native.Stream:
        with Rewording():
            return _native.Stream(self._profile._inner, self.seed, self._HAS_PREDICTOR)

    def _number(self, label: Hashable) -> int:
        """The label's number, which is the next one if it is not yet among `_names`."""
        name = self._classes.name(label)
        if name in self._names:
            return self._names.index(name)
        if len(self._names) == _native.MAX_CLASSES:
            raise ValueError(
                f"with {label!r} there are more than {len(self._names)} classes"
            )
        return len(self._names)

    def _hear(self, label: Hashable) -> int:
        number = self._number(label)
        if number == len(self._names):
            self._names.append(self._classes.name(label))
        return number

    def _value(self, number: int | None) -> Any:
        return None if number is None else self._classes.value(self._names[number])

    def _decision(
        self, action: Action, sample: int, number: int | None, ticket: int | None
    ) -> Decision:
        if action == "infer":
            return Decision(action, sample, self._value(number))
        if action == "ask":
            self._forget_expired()
        if ticket is not None:
            self._waiting.setdefault(ticket, []).append(sample)
        return Decision(action, sample, None, ticket, self._value(number))

    def _forget_expired(self) -> None:
        # Questions expire in the order in which they were asked.
        while self._waiting and not self._inner.is_open(
            oldest := next(iter(self._waiting))
        ):
            self._forget(oldest)

    def _forget(self, ticket: int) -> list[int]:
        return self._waiting.pop(ticket)

    def _open(self, ticket: int | None) -> int:
        if (
            ticket is None
            or ticket not in self._waiting
            or not self._inner.is_open(ticket)
        ):
            raise StaleTicket(f"no open question has the ticket {ticket!r}")
        return ticket

    def answer(self, ticket: int | None, label: Hashable) -> list[int]:
        """Hands in an answer, and gives the samples that take it, the asked one first.

        Answers may come late and in any order. One that is too late raises `StaleTicket`.
        """
        ticket = self._open(ticket)
        self._inner.close(ticket, self._hear(label))
        return self._forget(ticket)

    def decline(self, ticket: int | None) -> list[int]:
        """Gives up on a question, and gives the samples that stay without a label."""
        ticket = self._open(ticket)
        self._inner.close(ticket, None)
        return self._forget(ticket)

    @property
    def questions(self) -> dict[int, list[int]]:
        """The ticket of each open question, with the samples that wait for its answer."""
        self._forget_expired()
        return {ticket: samples.copy() for ticket, samples in self._waiting.items()}

    @property
    def classes(self) -> list[Any]:
        """The classes that it has heard of."""
        return [self._classes.value(name) for name in self._names]

    @property
    def tally(self) -> Tally:
        """The counts so far."""
        return Tally(*self._inner.tally())

    def wrong_labels(self, of: Hashable = None) -> WrongLabels:
        """The bound on all wrong labels, or on the false and missed `of` a protected class."""
        name = None if of is None else self._classes.find(of)
        number = self._names.index(name) if name and name in self._names else None
        found = (
            self._inner.wrong_labels(number)
            if of is None or number is not None
            else None
        )
        if found is None:
            raise ValueError(
                "plal has no ledger" if of is None else f"{of!r} is not protected"
            )
        return WrongLabels(*found)

    def reopen(self, seed: int | None = None) -> None:
        """Keeps what was learnt, drops the open questions, and starts the promise afresh.

        A pickle holds credit for inferring, which may be spent only once. So call this
        after loading one, unless the labeler that it was made of stopped there.
        """
        self._inner.reopen(_seed(seed))
        self._forget_expired()

    def __repr__(self) -> str:
        samples, asked, inferred, *_ = self.tally
        return f"<{type(self).__name__}: {samples} samples, {asked} asked, {inferred} inferred>"

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_inner": self._inner.snapshot()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._inner = self._start()
        self._inner.restore(state["_inner"])

    def __copy__(self) -> Self:
        # Two that shared their open questions would both be broken.
        return deepcopy(self)
