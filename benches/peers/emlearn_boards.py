"""Counts instructions a sample for emlearn and the `askless` on PATH, under QEMU.

    emlearn_boards.py FOLDER    FOLDER holds pendigits.csv

emlearn only predicts, from as many points as askless has stored by the end of the log.
askless also learns and audits. emlearn gets the better of -O2 and -O3.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import emlearn
import numpy as np
from emlearn.cgen import array_declare
from emlearn.neighbors import c_generate_neighbors

GCC, QEMU = "arm-none-eabi-gcc", "qemu-system-arm"
HARNESS = Path(__file__).with_suffix(".c")
QUERIES = 500
BARE = """-mthumb -nostartfiles -ffunction-sections -fdata-sections -Wl,--gc-sections
    -Wl,--entry=reset,--undefined=vectors,--section-start=.vectors=0
    -Wl,-Ttext=0x100,-Tdata=0x20000000""".split()
# With `-icount shift=10` an instruction takes 1,024 emulated nanoseconds.
EMULATION = """-icount shift=10 -semihosting
    -display none -monitor none -serial none -nic none""".split()
SECONDS_PER_INSTRUCTION = 1024e-9


@dataclass(frozen=True)
class Board:
    name: str
    machine: str
    cpu: str
    ticks_per_second: float


BOARDS = [
    Board("microbit", "microbit", "cortex-m0", 16e6),
    Board("mps2", "mps2-an386", "cortex-m4", 25e6),
]


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=1800
    )
    if done.returncode != 0:
        sys.exit(f"{command[0]} failed:\n{done.stdout}{done.stderr}")
    return done


def askless(*arguments: str | Path) -> Any:
    return json.loads(run("askless", *arguments, "--json").stdout)


def data_header(log: Path, stored: int) -> str:
    """emlearn's own export of the first rows, and queries from all over the rest."""
    rows = np.loadtxt(log, delimiter=",", skiprows=1, dtype=np.int16)
    points, rest = rows[:stored], rows[stored:]
    queries = rest[np.linspace(0, len(rest) - 1, QUERIES, dtype=int)]
    sizes = {"STORED": stored, "FEATURES": rows.shape[1] - 1, "QUERIES": QUERIES}
    arrays = {"queries": queries[:, :-1].flatten(), "truths": queries[:, -1]}
    return "\n".join(
        [
            c_generate_neighbors(points[:, :-1], points[:, -1], 1, "model"),
            *(f"#define {name} {size}" for name, size in sizes.items()),
            *(array_declare(n, values=v, dtype="int16_t") for n, v in arrays.items()),
        ]
    )


def measure(board: Board, folder: Path, optimisation: str) -> list[float]:
    """Mean instructions to predict, and to scan without sorting."""
    elf = folder / "harness.elf"
    flags = [optimisation, f"-mcpu={board.cpu}", f"-I{emlearn.includedir}", *BARE]
    run(GCC, HARNESS, "-I", folder, "-o", elf, *flags)
    printed = run(QEMU, "-machine", board.machine, "-kernel", elf, *EMULATION).stderr
    *ticks, right = (int(word, 16) for word in printed.split()[-3:])
    if right < 0.8 * QUERIES:
        sys.exit(f"emlearn got only {right} of {QUERIES} right; the harness is broken")
    rate = board.ticks_per_second * SECONDS_PER_INSTRUCTION
    return [total / rate / QUERIES for total in ticks]


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    if not shutil.which(GCC):
        sys.exit("install gcc-arm-none-eabi and libnewlib-arm-none-eabi")
    log = Path(sys.argv[1]) / "pendigits.csv"
    stored = askless("replay", log)["storage"]["stored"]
    print(f"\nInstructions a sample on pendigits, with {stored} stored points\n")
    print("| board | askless | emlearn | ratio | emlearn without its sort | ratio |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "data.h").write_text(data_header(log, stored))
        for board in BOARDS:
            verdict = askless("verify", log, "--board", board.name)
            ours = verdict["instructions_per_sample"]
            builds = [measure(board, folder, flag) for flag in ("-O2", "-O3")]
            cells = (f"{best:,.0f} | {best / ours:.1f}" for best in np.min(builds, 0))
            print(f"| {board.name} | {ours:,} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
