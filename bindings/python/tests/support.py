"""Tables, and the command to compare with."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd

REPOSITORY = Path(__file__).resolve().parents[3]
ASKLESS = Path(sys.executable).with_name("askless")


def watch():
    """Every fourth row of the first five people's exercises, with `task` and `label`."""
    table = pd.read_csv(REPOSITORY / "host/data/watch.csv")
    return table[table["task"] <= 5].iloc[::4].reset_index(drop=True)


def tones(rows=9000):
    """Raw readings whose class is their frequency, from two tasks."""
    random, time = np.random.default_rng(5), np.arange(rows)
    kind = time // 700 % 3
    wave = np.sin(time * np.array([0.2, 0.7, 1.9])[kind])
    return pd.DataFrame(
        {
            "ax": wave + random.normal(0, 0.1, rows),
            "ay": kind * 0.05 + random.normal(0, 0.3, rows),
            "task": time * 2 // rows,
            "label": np.array(["low", "mid", "high"])[kind],
        }
    )


def blobs(rows=2000, classes=3, seed=0):
    """Points in random order, and their classes' numbers."""
    random = np.random.default_rng(seed)
    y = random.integers(classes, size=rows)
    return random.normal(0, 0.1, (rows, 2)) + np.c_[y, y % 2], y


def command(*arguments):
    """What the command prints with --json."""
    words = [ASKLESS, *map(str, arguments), "--json"]
    done = subprocess.run(words, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def replayed(table, flags):
    """The command's summary and rows for a table. Its name is the one that Python gives X."""
    table.to_csv("X", index=False)
    summary = command("replay", "X", "--out", "out.csv", *flags.split())
    return summary, pd.read_csv("out.csv")


def plain(labels):
    return [None if pd.isna(label) else label for label in labels]


class Recording:
    """A truthful oracle that lists its questions, and fails in place of the one at `fails_at`."""

    def __init__(self, labels, fails_at=None, error=None):
        self.labels, self.rows = labels, []
        self.fails_at, self.error = fails_at, error

    def __call__(self, row):
        if len(self.rows) == self.fails_at:
            raise self.error
        self.rows.append(row)
        return self.labels[row]
