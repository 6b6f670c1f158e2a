"""The promise around a model of your own."""

from collections.abc import Hashable, Iterator, Mapping
from copy import copy
from typing import Any, Unpack

import numpy as np

from . import _native
from ._classes import Classes
from ._profile import Profile
from ._settings import AuditorSettings, flags
from ._stream import Decision, Stream
from ._table import Matrix, is_pandas

# A call of a scikit-learn model can cost as much as a thousand more rows in it.
_BATCH = 1024


class Auditor(Stream):
    """Infers a model's guesses, and asks as often as the promise needs.

    The promise holds however bad the model is or becomes, so it may be trained or
    replaced at any time. A good one only saves questions. It is pickled with the auditor.
    """

    _HAS_PREDICTOR = False

    model: Any
    """It has `predict_proba` and `classes_`, as in scikit-learn, or `predict_proba_one`,
    as in river."""

    def __init__(
        self,
        model: Any,
        *,
        learn: bool | None = None,
        seed: int | None = None,
        **settings: Unpack[AuditorSettings],
    ) -> None:
        """With `learn`, each answer goes to the model's `learn_one` or `partial_fit`.

        By default only a model with `learn_one` learns. Without a seed, a fresh one is drawn.
        """
        if not (hasattr(model, "predict_proba") or hasattr(model, "predict_proba_one")):
            raise TypeError(
                "the model needs a method `predict_proba` or `predict_proba_one`"
            )
        if learn and not (hasattr(model, "learn_one") or hasattr(model, "partial_fit")):
            raise TypeError(
                "to learn, the model needs a method `learn_one` or `partial_fit`"
            )
        flags(settings, AuditorSettings, Classes())
        # Only the settings are used: the memory is that of a predictor which is never made.
        super().__init__(
            Profile([(0, 1)], memory=_native.MOST_MEMORY, **settings), seed, ()
        )
        self.model = model
        self._learns = hasattr(model, "learn_one") if learn is None else learn
        self._protected = self.classes
        self._asked: dict[int, Any] = {}

    def decide(self, x: Any) -> Decision:
        """Decides about one sample, in a form that the model takes."""
        return self._audit(x, self._chances(x))

    def decisions(self, X: Matrix) -> Iterator[tuple[int, Decision]]:
        """Takes the rows of X as the loop advances, and gives each decision with its row.

        A `predict_proba` that does not learn is called on up to 1,024 rows at a time.
        """
        rows, row = X.iloc if is_pandas(X, "DataFrame", "Series") else X, 0
        while row < (X.shape[0] if hasattr(X, "shape") else len(X)):
            model = self.model
            if self._learns or hasattr(model, "predict_proba_one"):
                yield row, self.decide(rows[row])
                row += 1
                continue
            for chances in _predict(model, rows[row : row + _BATCH]):
                yield row, self._audit(None, chances)
                row += 1
                if self.model is not model:
                    break

    def answer(self, ticket: int | None, label: Hashable) -> list[int]:
        """Hands in an answer, and gives the samples that take it, the asked one first.

        Answers may come late and in any order. One that is too late raises `StaleTicket`.
        """
        x = self._asked.get(self._open(ticket))
        samples = super().answer(ticket, label)
        if self._learns:
            self.teach(x, label)
        return samples

    def teach(self, x: Any, label: Hashable) -> None:
        """Has the model learn a label that was not asked for."""
        if hasattr(self.model, "learn_one"):
            self.model.learn_one(_as_dict(x), label)
        else:
            self.model.partial_fit(_as_rows(x), [label])

    def classify(self, x: Any) -> Any:
        """The model's best guess, or None. No promise covers it."""
        chances = self._chances(x)
        return max(chances, key=chances.__getitem__, default=None)

    def _chances(self, x: Any) -> Mapping[Any, float]:
        if hasattr(self.model, "predict_proba_one"):
            return dict(self.model.predict_proba_one(_as_dict(x)))
        rows = _predict(self.model, _as_rows(x))
        if len(rows) != 1:
            raise ValueError(
                f"give one sample, not {len(rows)}; `decisions` takes many"
            )
        return rows[0]

    def _audit(self, x: Any, chances: Mapping[Any, float]) -> Decision:
        guess = None
        if chances:
            best = max(chances, key=chances.__getitem__)
            guess = self._hear(best), 1 - chances[best]
        protected = [chances.get(label, 0.0) for label in self._protected]
        decision = self._decision(*self._inner.audit(guess, protected))
        if self._learns and decision.action == "ask" and decision.ticket is not None:
            # The caller may fill the same buffer with the next sample.
            self._asked[decision.ticket] = copy(x)
        return decision

    def _forget(self, ticket: int) -> list[int]:
        self._asked.pop(ticket, None)
        return super()._forget(ticket)


def _predict(model: Any, rows: Any) -> list[dict[Any, float]]:
    chances = np.asarray(model.predict_proba(rows), float)
    count = rows.shape[0] if hasattr(rows, "shape") else len(rows)
    classes = getattr(
        model, "classes_", range(chances.shape[-1] if chances.ndim else 0)
    )
    if chances.shape != (count, len(classes)):
        expected = count, len(classes)
        raise ValueError(
            f"`predict_proba` gave the shape {chances.shape}, not {expected}"
        )
    classes = classes.tolist() if hasattr(classes, "tolist") else classes
    return [dict(zip(classes, row, strict=True)) for row in chances.tolist()]


def _as_dict(x: Any) -> Any:
    if is_pandas(x, "Series"):
        return x.to_dict()
    if isinstance(x, np.ndarray | list | tuple):
        return dict(enumerate(x.tolist() if isinstance(x, np.ndarray) else x))
    return x


def _as_rows(x: Any) -> Any:
    if is_pandas(x, "Series"):
        return x.to_frame().T.infer_objects()
    if isinstance(x, np.ndarray):
        return x[None]
    if getattr(x, "ndim", None) == 1 and hasattr(x, "tocsr"):
        return x.reshape(1, -1).tocsr()
    # A frame or a sparse matrix of one row is in that form already.
    return x if getattr(x, "ndim", 1) == 2 else [x]
