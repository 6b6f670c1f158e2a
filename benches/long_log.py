#!/usr/bin/env python3
"""Time and peak memory of `askless replay` on one million rows and on ten million.

    cargo build --release && benches/long_log.py target/release/askless [FLAG...]

The logs repeat the bundled recording, and take 1 GB in the temporary folder. Flags go to `replay`.
"""

import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

RECORDING = Path(__file__).resolve().parent.parent / "host/data/watch.csv"
SIZES = (1_000_000, 10_000_000)


@dataclass
class Cost:
    cpu_seconds: float
    wall_seconds: float
    peak_mib: float
    report_kb: float


def write_log(path: Path, rows: int) -> None:
    header, *lines = RECORDING.read_bytes().splitlines(keepends=True)
    with path.open("wb") as log:
        log.write(header)
        log.writelines(itertools.islice(itertools.cycle(lines), rows))


def replay(askless: str, flags: list[str], rows: int) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        log, report = Path(folder, "log.csv"), Path(folder, "run.html")
        write_log(log, rows)
        command = [
            askless,
            "replay",
            str(log),
            "--json",
            "--report",
            str(report),
            *flags,
        ]
        start = time.monotonic()
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            assert process.stdout is not None
            summary = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        wall = time.monotonic() - start
        if status != 0 or json.loads(summary)["samples"] != rows:
            sys.exit(f"the replay of {rows:,} rows failed")
        peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        return Cost(
            usage.ru_utime + usage.ru_stime, wall, peak, report.stat().st_size / 1000
        )


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    short, long = (replay(sys.argv[1], sys.argv[2:], rows) for rows in SIZES)
    print(
        f"{'rows':>10}  {'CPU s':>7}  {'wall s':>7}  {'peak MiB':>8}  {'report kB':>9}"
    )
    for rows, cost in zip(SIZES, (short, long), strict=True):
        times = f"{cost.cpu_seconds:7.2f}  {cost.wall_seconds:7.2f}"
        print(f"{rows:10,}  {times}  {cost.peak_mib:8.1f}  {cost.report_kb:9.0f}")
    print(
        f"ten times the rows take {long.cpu_seconds / short.cpu_seconds:.1f} times the CPU time"
    )


if __name__ == "__main__":
    main()
