"""Times the `askless` on PATH beside river and SciPy, and prints Markdown tables.

A command is timed as a whole process, which starts, reads its CSV file and prints;
`replay` also runs its two baselines. A peer is timed on data that is already in memory,
and so are the labeler alone and the Python package. Those three are given the ranges;
the package is timed once more finding them. Each figure is the quickest of a few runs.
"""

import csv
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import askless
import numpy as np
from numpy.typing import NDArray
from river import active, neighbors
from scipy.spatial.distance import cdist, pdist

WATCH = Path(__file__).resolve().parents[2] / "host/data/watch.csv"
ROUNDS = 10
# As many as bench_speed makes.
SHORT_RUNS = 20
# A run this long is not repeated, as noise hardly moves it.
LONG_SECONDS = 10
STORED = 256
POINTS, FEATURES, CLASSES = 20_000, 16, 10
# With equal steps NumPy computes each distance's bin, which is its quickest way.
SCALES = np.arange(1, 13) / 4

Result = dict[str, Any]
Stream = list[tuple[dict[str, float], str]]


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    result: Result


def cpu_time() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def timed(work: Callable[[], Result]) -> Run:
    start, cpu_start = time.perf_counter(), cpu_time()
    result = work()
    return Run(time.perf_counter() - start, cpu_time() - cpu_start, result)


def race(entrants: dict[str, Callable[[], Result]]) -> dict[str, Run]:
    """Each one's quickest run. They take turns, so that load falls on all alike."""
    best = {name: timed(work) for name, work in entrants.items()}
    for name, work in list(entrants.items()) * (ROUNDS - 1):
        if best[name].cpu_seconds < LONG_SECONDS:
            best[name] = min(best[name], timed(work), key=lambda run: run.seconds)
    return best


def command(*arguments: str | Path) -> Result:
    done = subprocess.run(["askless", *arguments, "--json"], capture_output=True)
    if done.returncode != 0:
        sys.exit(done.stderr.decode())
    result: Result = json.loads(done.stdout)
    return result


def labeler_alone() -> Run:
    """It times itself. On one thread its quickest run's CPU time is no longer."""
    result = json.loads(subprocess.check_output(["bench_speed", WATCH]))
    return Run(result["seconds"], result["seconds"], result)


def read_watch() -> tuple[NDArray[np.float64], NDArray[np.str_]]:
    with WATCH.open(newline="") as file:
        rows = list(csv.DictReader(file))
    names = [name for name in rows[0] if name not in ("task", "label")]
    values = np.array([[float(row[name]) for name in names] for row in rows])
    return values, np.array([row["label"] for row in rows])


def from_python(
    values: NDArray[np.float64],
    labels: NDArray[np.str_],
    profile: askless.Profile | None,
) -> Run:
    def replay() -> Result:
        result = askless.replay(values, labels, profile=profile)
        return {"samples": result.samples, "asked": result.asked, "wrong": result.wrong}

    return min((timed(replay) for _ in range(SHORT_RUNS)), key=lambda run: run.seconds)


def for_river(values: NDArray[np.float64], labels: NDArray[np.str_]) -> Stream:
    """The recording, scaled to the unit cube as askless scales it."""
    low, high = np.percentile(values, [0.5, 99.5], axis=0)
    scaled = np.clip((values - low) / (high - low), 0, 1).tolist()
    names = [f"x{axis}" for axis in range(values.shape[1])]
    return [(dict(zip(names, x)), label) for x, label in zip(scaled, labels.tolist())]


def river_labels(stream: Stream, engine: Callable[[], Any]) -> Result:
    classifier = neighbors.KNNClassifier(engine=engine())
    sampler = active.EntropySampler(classifier, seed=1)
    asked = wrong = 0
    for index, (features, label) in enumerate(stream):
        guess, ask = sampler.predict_one(features)
        # A sampler that knows one class is never in doubt, so it is given every label
        # until its memory is full, and then a few.
        if ask or index < STORED or index % 100 == 0:
            sampler.learn_one(features, label)
            asked += 1
        else:
            wrong += guess != label
    return {"samples": len(stream), "asked": asked, "wrong": wrong}


def scipy_pairs(points: NDArray[np.float64], labels: NDArray[np.int64]) -> Result:
    """Class by class, which spares SciPy a mask over 200 million pairs."""

    def histogram(distances: NDArray[np.float64]) -> NDArray[np.int64]:
        return np.histogram(distances, len(SCALES), (0, SCALES[-1]))[0]

    same, different = np.zeros((2, len(SCALES)), np.int64)
    for label in range(CLASSES):
        own = points[labels == label]
        same += histogram(pdist(own))
        different += histogram(cdist(own, points[labels > label]))
    close = same + different
    return {"close": close.cumsum().tolist(), "different": different.cumsum().tolist()}


def askless_pairs(log: Path) -> Result:
    scales = ",".join(map(str, SCALES))
    result = command("curve", log, "--raw", "--lambda", scales)
    curve, pairs = result["kernels"][0], result["pairs"]
    return {
        "close": [round(share * pairs) for share in curve["close"]],
        "different": [round(share * pairs) for share in curve["pairwise"]],
    }


def print_table(
    title: str, runs: dict[str, Run], columns: dict[str, Callable[[Run], str]]
) -> None:
    ours = next(iter(runs.values()))
    columns = columns | {
        "seconds": lambda run: f"{run.seconds:.3f}",
        "over askless": lambda run: f"{run.seconds / ours.seconds:.1f}",
        "CPU seconds": lambda run: f"{run.cpu_seconds:.3f}",
        "CPU over askless": lambda run: f"{run.cpu_seconds / ours.cpu_seconds:.1f}",
    }
    print(f"\n| {title} | {' | '.join(columns)} |\n|---{'|---' * len(columns)}|")
    for name, run in runs.items():
        print(f"| {name} | {' | '.join(cell(run) for cell in columns.values())} |")


def compare_labeling() -> None:
    def share(key: str, run: Run) -> str:
        return f"{run.result[key] / run.result['samples']:.1%}"

    watch = read_watch()
    river = partial(river_labels, for_river(*watch))
    exact = partial(neighbors.LazySearch, window_size=STORED)
    graph = partial(neighbors.SWINN, maxlen=STORED, warm_up=STORED // 2, seed=1)
    runs = race(
        {
            "`askless replay`": partial(command, "replay", WATCH),
            "river, `LazySearch`": partial(river, exact),
            "river, `SWINN` (its default)": partial(river, graph),
        }
    )
    columns: dict[str, Callable[[Run], str]] = {
        "asked": partial(share, "asked"),
        "wrong": partial(share, "wrong"),
        "samples a second": lambda run: f"{run.result['samples'] / run.seconds:,.0f}",
    }
    print_table("labeling watch", runs, columns)
    del runs["`askless replay`"]
    profile = askless.Profile.from_data(watch[0])
    ours = {
        "askless's labeler": labeler_alone(),
        "`askless.replay` in Python": from_python(*watch, profile),
        "the same, finding the ranges": from_python(*watch, None),
    }
    if len({(run.result["asked"], run.result["wrong"]) for run in ours.values()}) > 1:
        sys.exit(f"Rust and Python differ: {ours}")
    python = ours["`askless.replay` in Python"]
    columns["over Python"] = lambda run: f"{run.seconds / python.seconds:.2f}"
    print_table("the same, all from memory", ours | runs, columns)


def compare_pair_counts() -> None:
    random = np.random.default_rng(1)
    labels = random.integers(CLASSES, size=POINTS)
    centres = random.random((CLASSES, FEATURES))
    points = centres[labels] + random.normal(0, 0.2, (POINTS, FEATURES))
    # askless reads single precision, and both must get the very same numbers.
    points = points.astype(np.float32).astype(np.float64)
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "points.csv"
        header = ",".join([*(f"x{axis}" for axis in range(FEATURES)), "label"])
        rows = np.column_stack([points, labels])
        np.savetxt(log, rows, "%.9g", ",", header=header, comments="")
        runs = race(
            {
                "`askless curve`": partial(askless_pairs, log),
                "SciPy and a histogram": partial(scipy_pairs, points, labels),
            }
        )
    ours, theirs = (run.result for run in runs.values())
    if ours != theirs:
        sys.exit(f"the counts differ:\naskless {ours}\nSciPy {theirs}")
    title = f"pairs of {POINTS:,} × {FEATURES} at {len(SCALES)} scales, equal counts"
    print_table(title, runs, {})


if __name__ == "__main__":
    compare_pair_counts()
    compare_labeling()
