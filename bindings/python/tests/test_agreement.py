"""Python and the command give the same for the same table."""

import json
import shlex
import sys
from collections import deque
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import askless
from support import Recording, command, plain, replayed, tones, watch

pytestmark = pytest.mark.filterwarnings("ignore::askless.AsklessWarning")

WATCH, TONES = watch(), tones()
RARE = "pendulum"

REPLAYS = [
    (WATCH, "--seed 2", dict(seed=2)),
    (
        WATCH,
        "--promise average --epsilon 0.1 --delta 1% --memory 4KiB --horizon all --per-task",
        dict(
            promise="average",
            epsilon=0.1,
            delta="1%",
            memory="4KiB",
            horizon="all",
            per_task=True,
        ),
    ),
    (
        WATCH,
        "--delay 5 --follow --horizon 2000",
        dict(delay=5, follow=True, horizon=2000),
    ),
    (WATCH, "--delay 5 --join --horizon all", dict(delay=5, join=True, horizon="all")),
    (
        WATCH,
        "--delay 9 --tickets 3 --drop 0.1 --answer-rate 0.8 --range -2:3",
        dict(delay=9, tickets=3, drop=0.1, answer_rate=0.8, range=(-2, 3)),
    ),
    (
        WATCH,
        f"--budget 200/1000 --protect {RARE}:0.3@200",
        dict(budget=(200, 1000), protect={RARE: (0.3, 200)}),
    ),
    (WATCH, "--method dyadic", dict(method="dyadic")),
    (WATCH, "--method plal --epsilon 0.3", dict(method="plal", epsilon=0.3)),
    (WATCH, "--method batch-kd --epsilon 0.3", dict(method="batch-kd", epsilon=0.3)),
    (TONES, "--window 32 --hop 8 --horizon all", dict(window=32, hop=8, horizon="all")),
    (
        TONES,
        "--window 64 --hop 8 --bands auto --rate 50 --label-at end --delay 3 --follow",
        dict(
            window=64,
            hop=8,
            bands="auto",
            rate=50,
            label_at="end",
            delay=3,
            follow=True,
        ),
    ),
]


@pytest.mark.parametrize(
    ("table", "flags", "settings"), REPLAYS, ids=[it[1] for it in REPLAYS]
)
def test_replay(table, flags, settings):
    summary, rows = replayed(table, flags)
    result = askless.replay(table, "label", tasks="task", **settings)
    assert (result.asked, result.wrong) == (summary["asked"], summary["wrong"])
    assert 0 < result.inferred < result.samples
    assert list(result.source) == list(rows["source"])
    assert plain(result.labels) == plain(rows["assigned"])
    assert result.summary == summary


def test_arrays_give_the_same_as_a_frame_and_the_page_is_the_commands():
    table = WATCH.drop(columns="task")
    summary, _ = replayed(table, "--seed 2 --report page.html")
    X, y = table.drop(columns="label").to_numpy(), table["label"].to_numpy(str)
    result = askless.replay(X, y, seed=2)
    assert (result.asked, result.wrong) == (summary["asked"], summary["wrong"])
    assert (
        askless.replay(table, "label", seed=2).to_html()
        == Path("page.html").read_text()
    )


def test_a_double_halfway_between_two_floats_is_read_as_its_digits_are():
    low = np.random.default_rng(1).uniform(1, 2, 60).astype(np.float32)
    table = pd.DataFrame(
        {"a": (low.astype(float) + np.nextafter(low, np.float32(2))) / 2}
    )
    table.to_csv("X", index=False)
    oracle = "tee questions | sed -u s/.*/yes/"
    command(
        "label",
        "X",
        "--out",
        "out.csv",
        "--window",
        1,
        "--readings",
        "--oracle",
        oracle,
    )
    questions = map(json.loads, Path("questions").read_text().splitlines())
    read = np.float32([question["readings"]["a"] for question in questions])
    assert (read != table.to_numpy(np.float32)).sum() > 10
    assert (askless.Profile.from_data(table).samples(table)[0] == read).all()


ORACLE = """
import json, sys
labels = open("labels.txt").read().split()
for line in sys.stdin:
    row = json.loads(line)["row"] - 1
    print("" if row % 50 == 49 else labels[row], flush=True)
"""

LABELINGS = [
    (WATCH[:1200], "--horizon all --epsilon 0.2", dict(horizon="all", epsilon=0.2)),
    (
        WATCH[:1200],
        "--method batch-pca --epsilon 0.4",
        dict(method="batch-pca", epsilon=0.4),
    ),
    (
        TONES,
        "--window 32 --hop 8 --bands 3 --promise average --per-task --protect mid:0.3",
        dict(
            window=32,
            hop=8,
            bands=3,
            promise="average",
            per_task=True,
            protect={"mid": 0.3},
        ),
    ),
]


@pytest.mark.parametrize(
    ("table", "flags", "settings"), LABELINGS, ids=[it[1] for it in LABELINGS]
)
def test_label_with_given_labels_and_skips(table, flags, settings):
    truth = list(table["label"])
    table = table.assign(label=table["label"].where(table.index % 97 == 16))
    table.to_csv("X", index=False)
    Path("labels.txt").write_text("\n".join(truth))
    program = shlex.join([sys.executable, "-c", ORACLE])
    summary = command(
        "label",
        "X",
        "--out",
        "out.csv",
        "--oracle",
        program,
        "--seed",
        4,
        *flags.split(),
    )

    oracle = Recording([None if row % 50 == 49 else it for row, it in enumerate(truth)])
    result = askless.label(table, oracle, y="label", tasks="task", seed=4, **settings)
    rows = pd.read_csv("out.csv")
    assert min(result.given, result.inferred) > 0
    assert list(result.source) == list(rows["source"])
    assert plain(result.labels) == plain(rows["assigned"])
    assert result.summary == summary
    assert len(set(oracle.rows)) == len(oracle.rows) == result.asked + result.unanswered


STREAMS = [
    (WATCH, 0, "", {}),
    (WATCH, 3, "--follow --horizon 2000", dict(follow=True, horizon=2000)),
    (WATCH, 3, "--join --horizon 2000", dict(join=True, horizon=2000)),
    (
        WATCH,
        0,
        f"--budget 1/5 --protect {RARE}:30%",
        dict(budget="1/5", protect={RARE: "30%"}),
    ),
    (TONES, 0, "--window 64 --hop 8 --bands 4", dict(window=64, hop=8, bands=4)),
]


@pytest.mark.parametrize(
    ("table", "delay", "flags", "settings"), STREAMS, ids=[it[2] for it in STREAMS]
)
def test_a_labeler_decides_as_a_replay_does(table, delay, flags, settings):
    table = table.drop(columns="task")
    summary, rows = replayed(table, f"--seed 3 --delay {delay} {flags}")
    profile = askless.Profile.from_data(table.drop(columns="label"), **settings)
    own_rows = profile.samples(table)[1]
    truth = list(table["label"][own_rows])
    labeler = askless.Labeler(profile, seed=3)
    actions, labels, due = [], {}, deque()

    def reply(question):
        waiting = labeler.questions[question.ticket]
        if any(
            actions[it] == "join" and truth[it] != truth[question.sample]
            for it in waiting
        ):
            labeler.decline(question.ticket)
        else:
            answer = truth[question.sample]
            labels.update(
                dict.fromkeys(labeler.answer(question.ticket, answer), answer)
            )

    for _, decision in labeler.decisions(table):
        actions.append(decision.action)
        if decision.action == "infer":
            labels[decision.sample] = decision.label
        elif decision.action == "ask":
            due.append(decision)
        if due and due[0].sample + delay <= decision.sample:
            reply(due.popleft())
    for question in due:
        reply(question)

    expected = {"infer", "ask"} | ({"follow", "join"} & settings.keys())
    assert set(actions) == expected | ({"unlabeled"} if "budget" in settings else set())
    sources = dict(infer="inferred", follow="inferred", ask="asked", join="joined")
    found = [
        sources[it] if at in labels else "unlabeled" for at, it in enumerate(actions)
    ]
    assert found == list(rows["source"][own_rows])
    assert [labels.get(at) for at in range(len(actions))] == plain(
        rows["assigned"][own_rows]
    )
    tally = labeler.tally._asdict()
    for count in ["samples", "asked", "inferred", "joined", "unlabeled", "unanswered"]:
        assert tally[count] == summary[count]


def test_curve():
    WATCH[:900].to_csv("X", index=False)
    flags = "--kernel linear --kernel laplacian:0.5 --lambda 0.2,0.5,1 --gap 3 --sample 400 --seed 5"
    curves = askless.curve(
        WATCH[:900],
        "label",
        tasks="task",
        kernels=["linear", "laplacian:0.5"],
        scales=np.array([0.2, 0.5, 1]),
        gap=3,
        sample=400,
        seed=5,
    )
    summary = command("curve", "X", *flags.split())
    assert curves.summary == summary
    assert (
        list(curves.scales) == [0.2, 0.5, 1]
        and list(curves.pairwise) == summary["pairwise"]
    )
    second = list(curves.kernels.values())[1]
    assert list(second["unary"]) == summary["kernels"][1]["unary"]


@pytest.mark.parametrize(
    ("table", "flags", "settings"),
    [
        (
            WATCH[:1800:15],
            "--kernel linear --kernel linear:1,1,1,0,0,0,0,0,0,0,0,0 --adapt no --warm 8 --online",
            dict(
                kernels=["linear", "linear:1,1,1" + ",0" * 9],
                adapt=False,
                warm=8,
                online=True,
            ),
        ),
        (
            TONES.drop(columns="ay")[400:1000],
            "--window 16 --method dyadic --warm 0",
            dict(window=16, method="dyadic", warm=0),
        ),
    ],
    ids=["features", "readings"],
)
def test_tune_and_a_replay_with_its_profile(table, flags, settings):
    table.to_csv("X", index=False)
    summary = command("tune", "X", "--out", "theirs.toml", *flags.split())
    tuned = askless.tune(table, "label", tasks="task", **settings)
    assert tuned.summary == summary and tuned.saved == summary["saved"]
    assert tuned.profile == askless.Profile.load("theirs.toml")
    tuned.profile.save("ours.toml")
    assert Path("theirs.toml").read_text().endswith(Path("ours.toml").read_text())

    summary, _ = replayed(table, "--profile ours.toml --epsilon 0.3")
    shuffled = table[table.columns[::-1]].assign(note="not a feature")
    for profile in [tuned.profile, "theirs.toml"]:
        result = askless.replay(
            shuffled, "label", tasks="task", profile=profile, epsilon=0.3
        )
        assert result.summary == summary
