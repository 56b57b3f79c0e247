"""Time the answers to an edit of each file of a pack: python benchmarks/editor.py rules/en"""

import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from lexc import api
from lexc.system.process import keep_pauses_short

EDITS = {"sound": "\nlabel new{} {{ v [upos=VERB] }}\n", "broken": "\nlabel new{} {{ v -["}


def main(pack: Path) -> None:
    keep_pauses_short()
    editor, times = api.Editor([Path()]), defaultdict(list)
    for file in sorted(pack.glob("*.rules")):
        text = file.read_text("utf-8")
        # The first mistake of a kind also sets up the parser for it.
        for edit in EDITS.values():
            editor.edit(file, text + edit.format(""))
            editor.problems()
        for number in range(3):
            for name, edit in EDITS.items():
                editor.edit(file, edited := text + edit.format(number))
                start = time.process_time()
                editor.problems()
                times[f"problems of a {name} text"].append(time.process_time() - start)
            start = time.process_time()
            editor.completions(file, api.Cursor(edited.count("\n"), 99))
            times["completions"].append(time.process_time() - start)
        editor.close(file)
    for name, own in times.items():
        print(f"{name}: median {median(own) * 1000:.0f} ms of CPU, slowest {max(own) * 1000:.0f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
