"""The streaming labeler, and profiles."""

import copy
import pickle
from collections import deque
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import askless
from support import blobs, tones

X, Y = blobs()
DOOR = askless.Profile({"tilt": (0, 90), "light": (0, 800)})

WARM = """
version = 1
features = ["tilt"]
ranges = [[0, 90]]
classes = ["0", "open"]
[labeler]
follow = true
patience = 5
[warm]
points = [{ class = "0", at = [0] }, { class = "open", at = [250] }]
"""


@pytest.mark.parametrize("bands", [None, 3])
def test_a_pickle_in_mid_window_with_open_questions_goes_on_alike(bands):
    table = tones()
    readings, truth = table[["ax", "ay"]].to_numpy(), [(it, 1) for it in table["label"]]
    settings = dict(window=32, hop=8, bands=bands, follow=True, tickets=9, horizon=900)
    counters = '\n[[kernel]]\nfamily = "laplacian"\n[[kernel]]\nfamily = "linear"\n[counters]\n'
    toml = askless.Profile.from_data(readings, **settings).to_toml() + counters

    def run(every):
        labeler, due, seen = (
            askless.Labeler(askless.Profile.from_toml(toml), seed=1),
            deque(),
            [],
        )
        pickled_open = 0
        for row, reading in enumerate(readings):
            if row % every == every - 1:
                labeler = pickle.loads(pickle.dumps(labeler))
                pickled_open += len(labeler.questions)
            decision = labeler.decide(reading)
            seen.append(decision)
            if decision and decision.action == "ask":
                due.append((row, decision.ticket))
            if due and due[0][0] + 30 <= row:
                asked, ticket = due.popleft()
                seen.append(labeler.answer(ticket, truth[asked]))
        return (
            seen,
            labeler.tally,
            labeler.wrong_labels(),
            labeler.clipped,
        ), pickled_open

    (unbroken, _), (broken, pickled_open) = run(10**9), run(333)
    assert broken == unbroken and pickled_open > 0 and unbroken[1].inferred > 100


def test_a_copy_is_on_its_own_and_reopening_drops_the_questions():
    labeler = askless.Labeler(DOOR)
    ticket = labeler.decide([1, 2]).ticket
    other = copy.copy(labeler)
    other.reopen()
    assert (other.questions, labeler.questions) == ({}, {ticket: [0]})


def test_a_damaged_pickle_is_refused():
    saved = bytearray(pickle.dumps(askless.Labeler(DOOR)))
    saved[saved.index(b"ASKS") + 100] ^= 1
    with pytest.raises(ValueError, match="damaged"):
        pickle.loads(saved)


def test_a_stale_ticket_raises_and_teaches_nothing():
    labeler = askless.Labeler(askless.Profile.from_toml(WARM), follow=False)
    expired, declined = labeler.decide([1]).ticket, labeler.decide([2]).ticket
    assert labeler.decline(declined) == [1]
    actions = [labeler.decide([3]) for _ in range(5)]
    assert ("unlabeled", None, 0) in [(it.action, it.label, it.guess) for it in actions]
    for ticket in [expired, declined, None, -1]:
        with pytest.raises(askless.StaleTicket):
            labeler.answer(ticket, "new")
    assert labeler.classes == [0, "open"] and expired not in labeler.questions
    assert labeler.tally.unanswered == 2


def test_a_question_shows_no_guess_and_survives_a_bad_answer():
    labeler = askless.Labeler(askless.Profile.from_toml(WARM))
    question = labeler.decide([1])
    assert (question.action, question.label, question.guess) == ("ask", None, None)
    with pytest.raises(ValueError, match="means no label"):
        labeler.answer(question.ticket, None)
    with pytest.raises(TypeError, match="hashable"):
        labeler.answer(question.ticket, [])
    assert labeler.answer(question.ticket, 0) == [0]


def test_a_profiles_classes_take_the_callers_values():
    Path("door.toml").write_text(WARM)
    assert askless.Labeler("door.toml").classify([1]) == 0
    assert askless.Labeler("door.toml", classes=["0"]).classify([1]) == "0"
    labeler = askless.Labeler("door.toml")
    labeler.teach([2], np.float32(0))
    assert labeler.classes == [0, "open"]


def test_teaching_and_classifying_by_name_or_by_place():
    labeler = askless.Labeler(DOOR)
    assert labeler.classify([0, 0]) is None
    labeler.teach({"light": 700, "tilt": 5, "note": "sunny"}, False)
    labeler.teach((85, 10), True)
    assert labeler.classify(np.array([0, 790], "i2")) is False
    assert labeler.classify(pd.Series({"light": 0, "tilt": 80})) is True
    labeler.end_task()
    assert labeler.tally.samples == 0


def test_the_rows_of_itertuples_go_by_name():
    def classes(profile, frame, **options):
        labeler = askless.Labeler(profile)
        labeler.teach([5, 80], "shut")
        labeler.teach([80, 5], "open")
        return [labeler.classify(row) for row in frame.itertuples(**options)]

    frame, both = pd.DataFrame({"b": [80, 5], "a": [5, 80]}), ["shut", "open"]
    named = askless.Profile({"a": (0, 90), "b": (0, 90)})
    assert classes(named, frame) == classes(named, frame, index=False) == both
    spaced = askless.Profile({"a x": (0, 90), "b": (0, 90)})
    assert (
        classes(spaced, frame[["a", "b"]].rename(columns={"a": "a x"}), index=False)
        == both
    )
    with pytest.raises(ValueError, match='no value for "x0"'):
        classes(askless.Profile([(0, 90), (0, 90)]), frame)


@pytest.mark.parametrize(
    ("reading", "kind", "text"),
    [
        ([1], ValueError, "give 2 values, not 1"),
        ([1, np.inf], ValueError, 'column "light": inf'),
        ([None, 1], ValueError, 'column "tilt": NaN'),
        (np.ma.array([1, 2], mask=[0, 1]), ValueError, 'column "light": NaN'),
        ([1, "2"], TypeError, 'column "light"'),
        ({"tilt": 1}, ValueError, 'no value for "light"'),
        ([[1, 2]], ValueError, "one row"),
    ],
)
def test_a_bad_reading_changes_nothing(reading, kind, text):
    labeler = askless.Labeler(DOOR)
    with pytest.raises(kind, match=text):
        labeler.decide(reading)
    assert labeler.tally.samples == 0


def test_what_a_stream_cannot_do_is_refused():
    with pytest.raises(ValueError, match="a stream has none"):
        askless.Labeler(DOOR, horizon="all")
    with pytest.raises(ValueError, match="nearest, dyadic or plal"):
        askless.Labeler(DOOR, method="kub")
    with pytest.raises(ValueError, match="a seed is"):
        askless.Labeler(DOOR, seed=-1)
    with pytest.raises(ValueError, match="no ledger"):
        askless.Labeler(DOOR, method="plal").wrong_labels()
    with pytest.raises(ValueError, match=r'row 1 \(from 0\), column "tilt"'):
        list(askless.Labeler(DOOR).decisions([[1, 2], [np.nan, 2]]))


def test_the_bounds_are_those_of_label():
    settings = dict(protect={2: (0.2, 300)}, seed=1)
    labeler = askless.Labeler(askless.Profile.from_data(X), **settings)
    for row, decision in labeler.decisions(X):
        if decision.action == "ask":
            labeler.answer(decision.ticket, Y[row])
    summary = askless.label(X, Y.__getitem__, **settings).summary
    assert labeler.wrong_labels()._asdict() == summary["wrong_labels"]
    assert (
        labeler.wrong_labels(of=2)._asdict() == summary["protected"][0]["wrong_labels"]
    )
    with pytest.raises(ValueError, match="1 is not protected"):
        labeler.wrong_labels(of=1)


def test_a_profile_from_ranges_has_a_window_and_survives_its_file():
    profile = askless.Profile(
        {"ax": (-2, 2)}, window=64, bands=2, rate=50, protect={(1, 2): 0.2}
    )
    assert profile.columns == ["ax"] and len(profile.features) == 6
    assert profile.ranges["ax_std"] == (0, 2) and profile.features[-1].endswith("Hz")
    assert profile.to_dict()["window"]["label_at"] == "centre"
    profile.save("p.toml")
    for again in [
        askless.Profile.load(Path("p.toml")),
        pickle.loads(pickle.dumps(profile)),
    ]:
        assert again == profile and again.classes == [(1, 2)]
    assert "pub const PROFILE" in profile.to_rust()
    assert "door_profile(" in profile.to_c("door")


def test_replacing_leaves_the_profile_and_can_switch_off():
    profile = askless.Profile.from_toml(WARM)
    other = profile.replace(epsilon="2%", follow=False).to_dict()["labeler"]
    assert (other["epsilon"], other["patience"]) == (0.02, 5) and "follow" not in other
    assert profile == askless.Profile.from_toml(WARM) != DOOR


def test_a_bad_profile_is_refused_with_its_place():
    with pytest.raises(ValueError, match="line 7"):
        askless.Profile.from_toml(WARM.replace("follow", "fellow"))
    with pytest.raises(ValueError, match='column "tilt": a range is two numbers'):
        askless.Profile({"tilt": (9, 0)})
    with pytest.raises(ValueError, match="give `window` too"):
        askless.Profile([(0, 1)], bands=2)
    with pytest.raises(FileNotFoundError):
        DOOR.save("absent/p.toml")
