"""`python -m lexc`, and the `lexc` program."""

import gc

from lexc.tuning import tune_process


def run() -> None:
    tune_process()
    from lexc.cli import main

    try:
        main()
    finally:
        # The last collection would take a tenth of a warm build.
        gc.freeze()


if __name__ == "__main__":
    run()
