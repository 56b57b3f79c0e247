"""`python -m lexc`, and the `lexc` program."""

import gc
import sys

from lexc.tuning import tune_process


def run() -> None:
    tune_process()
    try:
        from lexc.cli import main

        main()
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        # The last collection would take a tenth of a warm build.
        gc.freeze()


if __name__ == "__main__":
    run()
