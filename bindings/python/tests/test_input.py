"""The forms that tables and labels may have, and what is said of bad ones."""

import enum
import pickle
import re

import numpy as np
import pandas as pd
import pytest

import askless
from support import Recording, blobs, plain

X, Y = blobs()
WHOLE = np.round(X * 30 + 20)


def unaligned(values):
    return np.frombuffer(b"\0" + values.tobytes(), values.dtype, offset=1).reshape(
        values.shape
    )


FORMS = {
    **{
        dtype: WHOLE.astype(dtype)
        for dtype in "i1 u1 i2 i8 u8 f2 f4 g >f8 >i4 O".split()
    },
    "fortran": np.asfortranarray(WHOLE),
    "strided": np.repeat(np.repeat(WHOLE, 2, 0), 3, 1)[::2, ::3],
    "backwards": WHOLE[::-1, ::-1].copy()[::-1, ::-1],
    "unaligned": unaligned(WHOLE),
    "masked": np.ma.array(WHOLE),
    "lists": WHOLE.tolist(),
    "frame": pd.DataFrame(WHOLE),
    "mixed frame": pd.DataFrame(WHOLE, columns=["a", 7]).astype(
        {"a": "Int16", 7: "float32"}
    ),
    "frame of objects": pd.DataFrame(WHOLE, dtype=object),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_the_same_numbers_gives_the_same_samples(form):
    profile = askless.Profile([(0, 100), (0, 100)])
    assert (profile.samples(FORMS[form])[0] == WHOLE).all()


def test_a_profile_that_dropped_columns_finds_the_others_in_an_array():
    profile = askless.Profile({"x1": (0, 100)})
    assert (profile.samples(WHOLE)[0] == WHOLE[:, 1:]).all()
    labeler = askless.Labeler(profile)
    labeler.teach([99, 1], "low")
    labeler.teach([1, 99], "high")
    assert [labeler.classify(it) for it in ([95, 5], [95])] == ["low", "high"]


def test_one_column_needs_no_second_axis():
    assert (
        askless.replay(X[:, 0], Y).asked == askless.replay(X[:, :1], Y).asked < len(X)
    )


class Gait(enum.Enum):
    WALK, RUN, SIT = range(3)


CLASSES = [
    [7, -1, 0],
    [True, False, "neither"],
    [0.5, 1.0, 2.0],
    ["Walk", "walk", " walk"],
    [1, "1", "1.0"],
    ["", "'=x", "a\nb"],
    ["x" * 2000, "x" * 2001, "\udc80"],
    [(1, 2), (1, "2"), ()],
    [b"a", "a", frozenset("a")],
    list(Gait),
]


@pytest.mark.parametrize("classes", CLASSES, ids=lambda it: ascii(it)[:30])
def test_labels_are_the_callers_own_values_and_change_no_decision(classes):
    y = [classes[number] for number in Y]

    def typed(labels):
        return [(type(label), label) for label in labels]

    expected = askless.replay(X, Y).labels
    assert set(expected) == {0, 1, 2}
    expected = typed(classes[number] for number in expected)
    assert typed(askless.replay(X, y).labels.tolist()) == expected
    assert typed(askless.label(X, y.__getitem__, seed=1).labels.tolist()) == expected

    labeler, labels = askless.Labeler(askless.Profile.from_data(X), seed=1), []
    for row, decision in labeler.decisions(X):
        if decision.action == "ask":
            labeler.answer(decision.ticket, y[row])
        labels.append(y[row] if decision.action == "ask" else decision.label)
    assert typed(labels) == expected

    protected = askless.replay(X, y, protect={classes[1]: (0.2, 500)}).summary[
        "protected"
    ]
    assert protected[0]["samples"] == (Y == 1).sum()


@pytest.mark.parametrize(
    "dtype", ["i1", "u8", "f4", "?", "U3", "S3", "M8[D]", "M8[ns]"]
)
def test_an_array_of_labels_keeps_its_type(dtype):
    y = Y.astype(dtype)
    labels = askless.replay(X, y).labels
    assert labels.dtype == y.dtype and (labels == y).mean() > 0.95


@pytest.mark.parametrize(
    "dtype", [pd.CategoricalDtype([2, 1, 0, 9], True), "Int8", "string", object]
)
def test_a_series_keeps_its_index_and_its_type_with_rows_unlabeled(dtype):
    index = pd.date_range("2024", periods=len(X), freq="s")
    y = pd.Series(Y, index).astype(dtype)
    result = askless.replay(pd.DataFrame(X, index), y, budget=(40, 400))
    assert result.labels.dtype == y.dtype and result.labels.index.equals(index)
    assert (result.labels.isna() == (result.source == "unlabeled")).all()
    assert 0 < result.labels.isna().sum() == result.unlabeled
    assert (result.labels != y)[result.labels.notna()].sum() == result.wrong


def test_an_answer_adds_its_category():
    y = pd.Series(pd.Categorical([0] + [None] * (len(Y) - 1)))
    labels = askless.label(X, Recording(Y.tolist()), y=y, seed=1).labels
    assert sorted(labels.cat.categories) == [0, 1, 2] and (labels == Y).mean() > 0.95


def test_a_frames_own_column_of_labels_is_no_feature():
    frame = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "class": Y})
    own = frame["class"]
    for y in ["class", own, own.astype("category"), own.astype("Float32")]:
        assert askless.replay(frame, y).summary["features"] == ["a", "b"]
    only_features = askless.Profile([(-1, 3), (-1, 3)])
    some = own.where(own.index < 9)
    few = askless.label(frame, Y.__getitem__, y=some, profile=only_features, seed=1)
    assert few.given == 9
    numbered = frame.set_axis(range(3), axis=1)
    assert askless.replay(numbered, np.int64(2)).summary["features"] == ["x0", "x1"]


def test_a_column_that_labels_were_made_from_stays_a_feature():
    frame = pd.DataFrame({"a": X[:, 0], "b": X[:, 1]})
    for y in [frame["a"] > 1, pd.cut(frame["a"], 3), frame["a"].round().astype(str)]:
        assert askless.replay(frame, y).summary["features"] == ["a", "b"]


def changed(values, place, value, dtype=None):
    values = np.array(values, dtype)
    values[place] = value
    return values


NAMED = pd.DataFrame(X, columns=["tilt", "light"])
REFUSALS = [
    (
        changed(X, (17, 1), np.nan),
        Y,
        {},
        ValueError,
        'row 17 (from 0), column "x1": NaN',
    ),
    (changed(X, (3, 0), 1e39), Y, {}, ValueError, 'row 3 (from 0), column "x0": inf'),
    (np.ma.masked_equal(X, X[8, 1]), Y, {}, ValueError, 'row 8 (from 0), column "x1"'),
    (
        [*np.ma.masked_equal(X, X[6, 0])],
        Y,
        {},
        ValueError,
        'row 6 (from 0), column "x0"',
    ),
    (
        NAMED.astype("Float64").shift(-1),
        Y,
        {},
        ValueError,
        'row 1999 (from 0), column "tilt"',
    ),
    (
        changed(X, (4, 1), None, object),
        Y,
        {},
        ValueError,
        'row 4 (from 0), column "x1"',
    ),
    (
        NAMED.assign(who="ann"),
        Y,
        {},
        TypeError,
        "row 0 (from 0), column \"who\": 'ann'",
    ),
    (NAMED.assign(at=pd.Timestamp(0)), Y, {}, TypeError, 'column "at"'),
    ([[1, 2], [3, "4"]], [0, 1], {}, TypeError, "row 1 (from 0), column \"x1\": '4'"),
    ([[1, 2], [3]], [0, 1], {}, ValueError, "row 1 (from 0) is not as long"),
    (X + 1j, Y, {}, TypeError, "is not a real number"),
    (X[None], Y, {}, ValueError, "the shape (1, 2000, 2)"),
    (X[:0], Y[:0], {}, ValueError, "at least one row"),
    (np.zeros((2, 257)), [0, 1], {}, ValueError, "1 to 256 columns"),
    ("walk.csv", Y, {}, TypeError, "not a str"),
    (NAMED[["tilt", "tilt"]], Y, {}, ValueError, 'two columns named "tilt"'),
    (NAMED, "label", {}, ValueError, "no column 'label'"),
    (X, "label", {}, TypeError, "a frame to name a column of"),
    (X, Y[1:], {}, ValueError, "1999 values, and X has 2000 rows"),
    (X, Y[:, None], {}, ValueError, "one column"),
    (X, changed(Y, 9, np.nan, float), {}, ValueError, "row 9 (from 0) has no label"),
    (X, [*Y[1:], [2]], {}, TypeError, "row 1999 (from 0) of `y`: unhashable"),
    (X, range(2000), {}, ValueError, "2000 classes"),
    (
        X,
        Y,
        dict(tasks=changed(Y, 5, None, object)),
        ValueError,
        "row 5 (from 0) has no task",
    ),
    (X, Y, dict(epsilon=0.7), ValueError, "'0.7' for `epsilon`"),
    (X, Y, dict(seed=-1), ValueError, "'-1' for `seed`"),
    (X, Y, dict(method="best"), ValueError, "nearest, dyadic, plal"),
    (X, Y, dict(hop=3), ValueError, "`window`"),
    (X, Y, dict(window=3000), ValueError, "give a smaller `window`"),
    (
        X,
        Y,
        dict(method="plal", answer_rate=0.5),
        ValueError,
        "`answer_rate` is only for",
    ),
    (X, Y, dict(memory=10), ValueError, "raise `memory`"),
    (X, Y, dict(epsilom=0.1), TypeError, "no setting 'epsilom'"),
    (X, Y, dict(follow="no"), TypeError, "True or False"),
    (X, Y, dict(protect=[1]), TypeError, "maps each class"),
    (X, Y, dict(profile="absent.toml"), FileNotFoundError, "absent.toml"),
    (
        X,
        Y,
        dict(profile=askless.Profile([(0, 1)] * 3)),
        ValueError,
        "3 columns, and X has 2",
    ),
    (
        NAMED,
        Y,
        dict(profile=askless.Profile({"heat": (0, 1)})),
        ValueError,
        'no column "heat"',
    ),
]


@pytest.mark.parametrize("case", REFUSALS, ids=[it[-1] for it in REFUSALS])
def test_bad_input_is_refused_with_its_place(case):
    X, y, settings, kind, text = case
    with pytest.raises(kind, match=re.escape(text)) as caught:
        askless.replay(X, y, **settings)
    assert "--" not in str(caught.value)


def test_a_warning_is_issued_at_the_callers_line_every_time(capfd):
    for _ in range(2):
        with pytest.warns(
            askless.AsklessWarning, match="clipped.*wider `range`"
        ) as caught:
            result = askless.replay(X, Y, range=(0, 1))
        assert [it.filename for it in caught] == [__file__]
        assert str(caught[0].message) in result.notes
    assert capfd.readouterr() == ("", "")


def test_a_result_outlasts_changes_to_its_input_and_a_pickle():
    values, y = X.copy(), Y.copy()
    result, expected = askless.replay(values, y), askless.replay(X, Y)
    values[:], y[:] = 0, 0
    result = pickle.loads(pickle.dumps(result))
    assert result.summary == expected.summary and str(result) == str(expected)
    assert plain(result.labels) == plain(expected.labels)
