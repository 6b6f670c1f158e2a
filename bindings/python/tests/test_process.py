"""Signals, threads and forks, in calls and in the command."""

import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest

import askless
from support import ASKLESS, blobs

# Each of these calls would take at least several seconds, even in an optimised build.
RANDOM = np.random.default_rng(0)
X, Y = RANDOM.random((100_000, 24), np.float32), RANDOM.integers(2, size=100_000)
LARGE = dict(memory="4MiB", range=(0, 1))
LONG_CALLS = {
    "replay": lambda: askless.replay(X, Y, **LARGE),
    "label": lambda: askless.label(X, Y.__getitem__, y=[*Y[1:], None], **LARGE),
    "curve": lambda: askless.curve(X, Y, range=(0, 1), kernels=["laplacian"] * 8),
    "tune": lambda: askless.tune(X, Y, **LARGE),
}


@pytest.mark.parametrize("name", LONG_CALLS)
def test_a_long_call_lets_threads_run_and_ends_at_ctrl_c(name):
    sent = []

    def interrupt():
        # With the GIL held, this thread would not get on until the call had ended.
        start = time.process_time()
        while time.process_time() < start + 0.7:
            time.sleep(0.01)
        sent.append(time.monotonic())
        os.kill(os.getpid(), signal.SIGINT)

    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt) as caught:
        LONG_CALLS[name]()
    signal.signal(signal.SIGINT, usual)
    assert time.monotonic() - sent[0] < 2
    assert caught.traceback[-1].name == name

    # The work ends too, and does not go on using the processor.
    deadline, is_busy = time.monotonic() + 10, True
    while is_busy and time.monotonic() < deadline:
        start = time.process_time()
        time.sleep(0.2)
        is_busy = time.process_time() - start > 0.01
    assert not is_busy


def python(code):
    return subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, timeout=60
    )


def test_calls_work_after_a_fork_and_without_pandas():
    done = python("""if True:
        import multiprocessing, sys, askless
        def run(seed):
            X = [[row % 50] for row in range(500)]
            return askless.replay(X, [x > 20 for [x] in X], seed=seed)
        first = run(1).summary
        with multiprocessing.get_context("fork").Pool(1) as pool:
            result = pool.apply(run, [1])
        print(result.summary == first, result.labels.dtype, "pandas" in sys.modules)
    """)
    assert done.stdout == "True bool False\n", done.stderr


COMMANDS = pytest.mark.parametrize(
    "command", [[ASKLESS], [sys.executable, "-m", "askless"]], ids=["script", "module"]
)


def write_log(name):
    X, y = blobs(300)
    np.savetxt(
        os.fsdecode(name), np.c_[X, y], "%g", ",", header="a,b,label", comments=""
    )


@COMMANDS
def test_the_command_has_its_name_and_its_exit_statuses(command):
    def run(*words):
        done = subprocess.run([*command, *words], capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    assert run("--version") == (0, f"askless {askless.__version__}\n")
    status, text = run("replay", "--nonsense")
    assert status == 2 and "Usage: askless replay" in text
    status, text = run("replay", "absent.csv")
    assert (
        status == 2 and text.startswith("error: absent.csv") and text.count("\n") == 1
    )


def test_the_command_starts_without_numpy():
    assert (
        python("import askless.__main__, sys; print('numpy' in sys.modules)").stdout
        == "False\n"
    )


@COMMANDS
def test_the_command_takes_names_that_are_not_utf8(command):
    write_log(b"caf\xe9.csv")
    subprocess.run(
        [*command, "replay", b"caf\xe9.csv", "--out", b"\xff.csv"], check=True
    )
    assert b"\xff.csv" in os.listdir(b".")


@COMMANDS
def test_a_broken_pipe_ends_the_command_quietly(command):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [*command, "completions", "bash"], stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


def test_closed_streams_put_no_text_into_the_commands_files():
    write_log("log.csv")
    line = '"$0" label log.csv --ignore label --out out.csv --oracle "sed -u s/.*/a/" <&- >&- 2>&-'
    subprocess.run(["sh", "-c", line, ASKLESS], check=True)
    assert all(
        it.startswith("{") for it in Path("out.csv.journal").read_text().splitlines()
    )


@COMMANDS
def test_ctrl_c_kills_the_command_without_a_traceback(command):
    words = [
        *command,
        "label",
        "-",
        "--range",
        "0:9",
        "--out",
        "out.csv",
        "--oracle",
        "cat",
    ]
    with subprocess.Popen(
        words,
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # A shell's background job, as this may be, starts with the signal ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdin.write(b"a,b\n" + b"1.5,2\n3,1.5\n" * 30)
        process.stdin.flush()
        assert process.stderr.readline().startswith(b"note")
        process.send_signal(signal.SIGINT)
        assert process.wait(10) == -signal.SIGINT
        assert b"Traceback" not in process.stderr.read()
