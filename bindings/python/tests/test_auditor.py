"""Models of scikit-learn and river behind the promise."""

import pickle

import numpy as np
import pandas as pd
import pytest
from river import feature_extraction, naive_bayes
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.naive_bayes import GaussianNB, MultinomialNB

import askless
from support import REPOSITORY, blobs

WATCH = pd.read_csv(REPOSITORY / "host/data/watch.csv")
TRAINING, STREAM = WATCH[::20], WATCH[1::4]
FEATURES = list(WATCH.columns[:-2])
X, Y = blobs()


def forest(labels):
    return RandomForestClassifier(20, random_state=0).fit(TRAINING[FEATURES], labels)


FOREST = forest(TRAINING["label"])


def audit(auditor, rows, truth):
    """The label of each row."""
    labels = []
    for row, decision in auditor.decisions(rows):
        if decision.action == "ask":
            auditor.answer(decision.ticket, truth[row])
        labels.append(truth[row] if decision.action == "ask" else decision.label)
    return np.array(labels)


def keeps_promise(labels, truth):
    return (np.cumsum(labels != truth) <= 0.05 * np.arange(1, len(truth) + 1)).all()


@pytest.mark.parametrize("trouble", ["none", "random training labels", "drift"])
def test_a_forest_keeps_the_promise_at_every_moment(trouble):
    model, rows, truth = FOREST, STREAM[FEATURES].copy(), STREAM["label"].to_numpy(str)
    if trouble == "random training labels":
        model = forest(
            np.random.default_rng(1).permutation(TRAINING["label"].to_numpy(str))
        )
    elif trouble == "drift":
        # The watch moves to the other wrist, after the forest has earned trust.
        rows.iloc[len(rows) // 2 :, :6] *= -1
    assert not keeps_promise(model.predict(rows), truth)
    for seed in range(3):
        auditor = askless.Auditor(model, seed=seed)
        labels = audit(auditor, rows, truth)
        assert keeps_promise(labels, truth)
        assert (labels != truth).sum() <= auditor.wrong_labels().bound
        assert trouble != "none" or auditor.tally.asked < len(truth) / 2


def test_one_row_at_a_time_decides_as_batches_do_across_a_pickle():
    rows, truth = STREAM[FEATURES][::40], STREAM["label"][::40].to_numpy(str)
    settings = dict(seed=1, promise="average", epsilon=0.2, protect={"pendulum": 0.4})
    batches, auditor = (
        askless.Auditor(FOREST, **settings),
        askless.Auditor(FOREST, **settings),
    )
    labels = []
    for row, (_, x) in enumerate(rows.iterrows()):
        decision = auditor.decide(x)
        if row % 50 == 0:
            auditor = pickle.loads(pickle.dumps(auditor))
        if decision.action == "ask":
            auditor.answer(decision.ticket, truth[row])
        labels.append(decision.label or truth[row])
    assert labels == list(audit(batches, rows, truth))
    assert auditor.tally == batches.tally and auditor.tally.inferred > 0
    assert auditor.wrong_labels("pendulum") == batches.wrong_labels("pendulum")
    assert auditor.classify(rows.iloc[0]) == FOREST.predict(rows[:1])[0]


def test_a_river_model_learns_from_the_answers_alone():
    auditor = askless.Auditor(naive_bayes.GaussianNB(), seed=1)
    assert auditor.classify(X[0]) is None
    assert keeps_promise(audit(auditor, X, Y), Y)
    assert sum(auditor.model.class_counts.values()) == auditor.tally.asked < len(Y) / 2

    frozen = askless.Auditor(naive_bayes.GaussianNB(), learn=False, seed=1)
    assert (audit(frozen, pd.DataFrame(X[:300]), Y) == Y[:300]).all()
    assert not frozen.model.class_counts


def test_a_late_answer_teaches_the_sample_as_it_was():
    auditor, x = askless.Auditor(naive_bayes.GaussianNB(), join=True), {"tilt": 1.0}
    question = auditor.decide(x)
    x["tilt"] = 9.0
    assert auditor.decide(x) == ("join", 1, None, question.ticket, None)
    assert auditor.answer(question.ticket, "shut") == [0, 1]
    assert auditor.model.gaussians["shut"]["tilt"].mu == 1


def test_partial_fit_is_used_only_on_request():
    for learn in [None, True]:
        auditor = askless.Auditor(GaussianNB().fit(X[:30], Y[:30]), learn=learn, seed=1)
        audit(auditor, X[:50], Y)
        assert auditor.model.class_count_.sum() == (80 if learn else 30)


def test_a_model_that_is_replaced_serves_from_the_next_row():
    auditor = askless.Auditor(GaussianNB().fit(X, Y), tickets=1)
    guesses = []
    for row, decision in auditor.decisions(X[:6]):
        guesses.append(decision.guess)
        if row == 2:
            auditor.model = GaussianNB().fit(X, Y + 10)
    assert guesses == [None, *Y[1:3], *Y[3:6] + 10]


def test_a_series_of_texts_goes_by_position_whatever_its_index():
    texts = np.array(["red one", "green two", "blue three"])[Y[:600]].tolist()
    tallies = []
    for rows in [texts, pd.Series(texts, range(600)[::-1])]:
        model = feature_extraction.BagOfWords() | naive_bayes.MultinomialNB()
        auditor = askless.Auditor(model, seed=1)
        audit(auditor, rows, Y)
        tallies.append(auditor.tally)
    assert tallies[0] == tallies[1] and tallies[0].inferred > 0


@pytest.mark.parametrize("kind", [sparse.csr_array, sparse.csr_matrix])
def test_a_model_learns_from_sparse_rows(kind):
    rows = kind(abs(X[:20]))
    auditor = askless.Auditor(MultinomialNB().fit(rows, Y[:20]), learn=True, seed=1)
    audit(auditor, rows, Y)
    assert auditor.model.class_count_.sum() == 40


def test_a_table_is_not_taken_for_its_first_row():
    auditor = askless.Auditor(FOREST)
    with pytest.raises(ValueError, match="one sample, not 3"):
        auditor.decide(STREAM[FEATURES][:3])
    assert auditor.decide(STREAM[FEATURES][:1]).sample == 0


class Constant:
    def __init__(self, chances):
        self.chances = chances

    def predict_proba(self, rows):
        return [self.chances] * len(rows)


@pytest.mark.parametrize("chances", [[1, 0, 0], [np.nan] * 3, [7, -3, np.inf]])
def test_senseless_chances_cost_only_questions(chances):
    assert keeps_promise(audit(askless.Auditor(Constant(chances), seed=1), X, Y), Y)


def test_what_is_no_model_is_refused():
    with pytest.raises(TypeError, match="predict_proba"):
        askless.Auditor(len)
    with pytest.raises(TypeError, match="partial_fit"):
        askless.Auditor(FOREST, learn=True)
    with pytest.raises(TypeError, match="no setting 'memory'"):
        askless.Auditor(FOREST, memory=100)
    with pytest.raises(ValueError, match="gave the shape"):
        askless.Auditor(Constant(0.5)).decide([1])
