"""Prints Markdown tables of the per cent asked by askless, and by its tuned peers.

    questions.py FOLDER [NAME...]

It needs `askless` and `bench_questions` on PATH. docs/figures.md has the method.
"""

import json
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
from hindsight import Search, Trial
from peer import Peer, Setting, Stream, agrees
from river_peer import RIVER
from skactiveml_peer import SKACTIVEML

FILES = ["watch", "occupancy", "gas_drift", "wall_robot"]
FILES += ["shuttle", "pendigits", "pendigits_junk", "banana"]
# Each raw recording's window and hop.
HELD_OUT = {"cow_collar": (50, 25), "bonn_eeg": (256, 64), "fsdd_speakers": (512, 64)}
WINDOWS = HELD_OUT | {
    "hapt_postures": (128, 32),
    "weda_falls": (64, 16),
    "cwru_bearing": (512, 64),
}
PROMISES = ["sure", "average"]
PEERS = [RIVER, SKACTIVEML]
COLUMNS = ["`sure`", "`average`", *(peer.name for peer in PEERS)]
COLUMNS += ["random, 1-NN", "every k-th", "its luckiest k"]


@dataclass(frozen=True)
class Row:
    name: str
    epsilon: float
    # The per cent asked in each column.
    asked: list[float]
    # What `bench_questions` says of each promise.
    ours: list[dict[str, Any]]


def output(*command: object) -> Any:
    done = subprocess.run([str(word) for word in command], capture_output=True)
    if done.returncode != 0:
        sys.exit(done.stderr.decode())
    return json.loads(done.stdout)


def bench_questions(name: str, path: Path) -> Any:
    flags = "--epsilon 0.05,0.01 --seeds 30"
    if name in WINDOWS:
        window = "{}={}/{}".format(name, *WINDOWS[name])
        flags = (
            f"--epsilon 0.05 --seeds 100 --window {window} --bands auto --horizon all"
        )
    return output("bench_questions", path, "--json", *flags.split())


def random_nearest(name: str, path: Path, epsilon: float) -> float:
    """askless's own baseline, in whichever of a sweep's memories it asks least."""
    flags = f"--sweep --json --epsilon {epsilon}"
    if name in WINDOWS:
        flags += " --window {} --hop {} --bands auto".format(*WINDOWS[name])
    trials = output("askless", "replay", path, *flags.split())["by_memory"]
    return 100 * min(float(trial["random_nearest"]["asked"]) for trial in trials)


def tuned(peer: Peer, stream: Stream, epsilon: float, hint: Setting) -> Trial:
    search = Search(peer, stream, epsilon)
    best = search.run(hint)
    if best.setting and not agrees(peer, stream, best.setting):
        sys.exit(f"{peer.name} decides otherwise when sped up, with {best.setting}")
    print(f"  {peer.name}, best of {len(search.trials)}: {best}", file=sys.stderr)
    return best


def measure(name: str, path: Path) -> Iterable[Row]:
    bench = bench_questions(name, path)
    stream = Stream(np.array(bench["points"]) / 256, bench["classes"])
    hints: dict[str, Setting] = {peer.name: {} for peer in PEERS}
    for figure in bench["figures"]:
        epsilon, ours = figure["epsilon"], [figure[promise] for promise in PROMISES]
        print(f"{name}, ε = {epsilon}", file=sys.stderr)
        asked = [cell["asked"] for cell in ours]
        for peer in PEERS:
            best = tuned(peer, stream, epsilon, hints[peer.name])
            hints[peer.name] = best.setting
            asked.append(100 * best.asked / best.samples)
        asked += [random_nearest(name, path, epsilon), *figure["every_kth"]]
        yield Row(name, epsilon, asked, ours)


def cells(asked: list[float]) -> list[str]:
    """The least is in bold."""

    def text(share: float) -> str:
        return f"{share:.{(share < 99.95) + (share < 9.995) + (share < 0.0995)}f}"

    return [f"**{text(it)}**" if it == min(asked) else text(it) for it in asked]


def print_table(title: str, rows: list[Row]) -> None:
    def print_line(*words: str) -> None:
        print(f"| {' | '.join(words)} |")

    def print_mean(label: str, some: list[Row]) -> None:
        columns = zip(*(row.asked for row in some))
        print_line(label, *cells([geometric_mean(column) for column in columns]))

    print_line(title, *COLUMNS)
    print("|---" * (1 + len(COLUMNS)) + "|")
    held_out = [row for row in rows if row.name in HELD_OUT]
    for row in rows:
        words = cells(row.asked)
        for column, cell in enumerate(row.ours):
            words[column] += f" ({cell['wrong']:.2f})"
        print_line(row.name, *words)
        if row in held_out[-1:]:
            print_mean("held out, geometric mean", held_out)
    print_mean("geometric mean", rows)
    sure, average = (sum(row.ours[at]["over"] for row in rows) for at in range(2))
    print(f"\nRuns that ended above ε: {sure} of `sure`, {average} of `average`.\n")


def find(folder: Path, name: str) -> Path | None:
    folder = folder / "raw" if name in WINDOWS else folder
    paths = (folder / f"{name}{suffix}" for suffix in (".csv", ".csv.gz"))
    return next(filter(Path.is_file, paths), None)


def main(folder: Path, names: list[str]) -> None:
    known = [*FILES, *WINDOWS]
    if not set(names) <= set(known):
        sys.exit(f"the names are {', '.join(known)}")
    tables: dict[str, list[Row]] = {}
    for name in (name for name in known if name in names or not names):
        if (path := find(folder, name)) is None:
            print(f"{name} is not in {folder}, and is left out", file=sys.stderr)
            continue
        for row in measure(name, path):
            title = f"{'recording' if name in WINDOWS else 'file'}, ε = {row.epsilon}"
            tables.setdefault(title, []).append(row)
    if not tables:
        sys.exit("there is nothing to measure")
    for title, rows in tables.items():
        print_table(title, rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
