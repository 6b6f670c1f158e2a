"""`label`: its oracle, and going on after a stop."""

import dataclasses
import pickle
import threading

import numpy as np
import pytest

import askless
from support import Recording, blobs, plain

X, Y = blobs()
TRUTH = [[1, "1", ("a", 2)][number] for number in Y]


@dataclasses.dataclass(frozen=True)
class Frozen(Exception):
    pass


@pytest.mark.parametrize("method", ["nearest", "batch-kd"])
@pytest.mark.parametrize(
    "kind", [KeyboardInterrupt, lambda: ValueError("--my --text"), OSError]
)
def test_after_an_exception_no_question_is_asked_again(method, kind):
    first = Recording(TRUTH, fails_at=40, error=kind())
    text = str(first.error)
    with pytest.raises(BaseException) as caught:
        askless.label(X, first, method=method, epsilon=0.2)
    assert caught.value is first.error and str(caught.value) == text
    assert "journal=error.askless_journal" in caught.value.__notes__[0]
    journal = pickle.loads(pickle.dumps(caught.value.askless_journal))
    assert list(journal.answers.items()) == [(row, TRUTH[row]) for row in first.rows]

    second, unbroken = Recording(TRUTH), Recording(TRUTH)
    result = askless.label(X, second, method=method, epsilon=0.2, journal=journal)
    expected = askless.label(X, unbroken, method=method, epsilon=0.2, seed=result.seed)
    assert first.rows + second.rows == unbroken.rows
    assert plain(result.labels) == plain(expected.labels)


def test_even_a_frozen_exception_gets_the_journal():
    try:
        askless.label(X, Recording(TRUTH, fails_at=3, error=Frozen()))
    except Frozen as error:
        journal = error.askless_journal
    assert len(journal.answers) == 3


@pytest.mark.parametrize(
    "classes", [[1, "1", ("a", 2)], ["Walk", "walk", "WALK"], [2.5, "True", ""]]
)
def test_a_file_gives_back_the_values_without_the_oracle(classes):
    truth = [classes[number] for number in Y]
    with pytest.raises(EOFError):
        askless.label(X, Recording(truth, 40, EOFError()), journal="answers", seed=1)
    oracle = Recording(truth)
    result = askless.label(X, oracle, journal="answers")
    assert min(oracle.rows) == 40
    again = askless.label(X, None, journal="answers")
    expected = [classes[number] for number in askless.replay(X, Y).labels]
    assert plain(result.labels) == plain(again.labels) == expected and not again.partial


def test_values_that_are_no_literals_come_back_through_classes():
    classes = [int, float, str]
    askless.label(X, lambda row: classes[Y[row]], journal="answers")
    assert set(
        askless.label(X, None, journal="answers", classes=classes).labels
    ) == set(classes)


def test_a_partial_result_an_undo_and_other_settings():
    journal = askless.Journal()
    with pytest.raises(EOFError):
        askless.label(X, Recording(TRUTH, 40, EOFError()), journal=journal)
    with pytest.warns(askless.AsklessWarning, match="questions remain"):
        partial = askless.label(X, None, journal=journal)
    assert partial.partial and plain(partial.labels) == TRUTH[:40] + [None] * (
        len(X) - 40
    )

    with pytest.raises(
        ValueError, match="epsilon was 0.05 and is now 0.1.*`keep_answers`"
    ):
        askless.label(X, Recording(TRUTH), journal=journal, epsilon=0.1)
    with pytest.raises(ValueError, match="for other data"):
        askless.label(X + 1, Recording(TRUTH), journal=journal)
    oracle = Recording(TRUTH)
    askless.label(X, oracle, journal=journal, undo=True)
    assert oracle.rows[0] == 39

    known, oracle = set(journal.answers), Recording(TRUTH)
    askless.label(X, oracle, journal=journal, epsilon=0.02, keep_answers=True)
    assert oracle.rows and known.isdisjoint(oracle.rows)


def test_a_journal_serves_one_run_at_a_time():
    for journal in [askless.Journal(), "answers"]:
        with pytest.raises(ValueError, match="another run is using this journal"):
            askless.label(
                X,
                lambda _, it=journal: askless.label(X, None, journal=it),
                journal=journal,
            )


def test_the_oracle_runs_on_the_callers_thread_and_the_bound_holds():
    threads = set()

    def oracle(row):
        threads.add(threading.get_ident())
        return Y[row]

    result = askless.label(X, oracle, seed=1)
    assert threads == {threading.get_ident()}
    assert result.labels.dtype == Y.dtype
    assert (result.labels != Y).sum() <= result.bound <= result.allowance == 100


def test_each_run_draws_its_own_seed():
    assert len({askless.label(X[:5], Recording(Y)).seed for _ in range(3)}) == 3


def test_labels_that_were_not_asked_for_change_nothing():
    result = askless.replay(X, Y)
    other = Y.copy()
    hidden = result.source == "inferred"
    other[hidden] = -1 - other[hidden]
    with pytest.warns(askless.AsklessWarning, match="got a wrong label"):
        misled = askless.replay(X, other)
    assert (misled.labels == result.labels).all() and (
        misled.source == result.source
    ).all()


def test_a_bad_answer_is_refused_and_not_journalled():
    with pytest.raises(TypeError, match=r"row 2 \(from 0\).*hashable") as caught:
        askless.label(X, lambda row: [] if row == 2 else "a")
    assert caught.value.askless_journal.answers == {0: "a", 1: "a"}
    with pytest.raises(
        ValueError, match=r"row 256 \(from 0\).*more than 256 classes"
    ) as caught:
        askless.label(X, lambda row: row)
    assert len(caught.value.askless_journal.answers) == 256
    with pytest.raises(TypeError, match="must be a function"):
        askless.label(X, Y)

    async def later(row):
        return "a"

    with pytest.raises(TypeError, match="cannot be async"):
        askless.label(X, later)


@pytest.mark.parametrize(
    "gap", [np.ma.masked, np.array("NaT", "M8[D]")[()], np.nan], ids=str
)
def test_a_missing_value_is_a_skip(gap):
    with pytest.warns(askless.AsklessWarning, match="no answer"):
        result = askless.label(X[:20], lambda row: gap if row % 2 else "a")
    assert list(result.journal.answers.values()) == ["a", None] * 10
