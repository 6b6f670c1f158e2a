"""The `askless` command: the binary's own code, in a process set up as the binary's is."""

import os
import signal
import sys

from . import _native


def main() -> int:
    # Python's handler would run only after the command. A signal that came ignored stays so.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    if sys.platform != "win32":
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    # Or a file that the command opens would take the place of a closed standard stream.
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    return _native.command(["askless", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
