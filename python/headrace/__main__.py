"""The headrace command."""

import os
import signal
import subprocess
import sys

from ._child import binary
from ._errors import HeadraceError


def _asks_for_spark(arguments: list[str]) -> bool:
    return "--engine=spark" in arguments or ("--engine", "spark") in zip(arguments, arguments[1:])


def main() -> None:
    try:
        if _asks_for_spark(sys.argv[1:]):
            from .spark import _command

            sys.exit(_command.main(sys.argv[1:]))
        command = [binary(), *sys.argv[1:]]
    except HeadraceError as error:
        sys.exit(f"headrace: {error}")
    if os.name != "nt":
        os.execv(command[0], command)
    # Windows cannot replace a process. The command gets the console's Ctrl-C itself.
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call(command))


if __name__ == "__main__":
    main()
