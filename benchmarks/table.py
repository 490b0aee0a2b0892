"""Print the speed table. Arguments pick groups of rows by a word of their name."""

import importlib
import sys

import sweep
from timing import ROWS, duration, times

GROUPS = ("divergences", "geodesics", "densities", "sets", "gpu", "waiting")


def main(words):
    for group in GROUPS:
        importlib.import_module(group)
    print("| work | symgeo | peer | its time | ratio | target | |\n" + "| --- " * 7 + "|")
    for name, function in ROWS.items():
        if words and not any(word in name for word in words):
            continue
        try:
            for work, peer, ours, theirs, target in function():
                cells = [work, duration(ours), peer, duration(theirs), times(theirs / ours)]
                cells += [times(target), "met" if theirs / ours >= target else "missed"]
                print(f"| {' | '.join(cells)} |", flush=True)
        except ModuleNotFoundError as error:
            print(f"| {name} | | {error.name} is not installed | | | | |", flush=True)
    if not words or "sweep" in words:
        print()
        sweep.sweep()
        sweep.growth_and_memory()
        sweep.command_line()


if __name__ == "__main__":
    main(sys.argv[1:])
