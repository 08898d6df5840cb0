"""The `relflow` command."""

import signal
import sys

from relflow import _native


def main() -> None:
    """Run the command on this process's arguments."""
    # Python would hear Ctrl-C only once the command had ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.main(["relflow", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
