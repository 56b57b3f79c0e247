"""`python -m lexc`, and the `lexc` program."""

import gc
import os
import sys

from lexc.system.process import tune_process

_INTERRUPTED = 130


def _end_on_lost_interrupt(lost: "sys.UnraisableHookArgs") -> None:
    """Python drops a Ctrl-C that lands in a finalizer, and may then leave its import lock held."""
    if lost.exc_type is KeyboardInterrupt:
        os._exit(_INTERRUPTED)
    sys.__unraisablehook__(lost)


def run() -> None:
    sys.unraisablehook = _end_on_lost_interrupt
    tune_process()
    try:
        from lexc.cli.app import main

        main()
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    finally:
        # The last collection would take a tenth of a warm build.
        gc.freeze()


if __name__ == "__main__":
    run()
