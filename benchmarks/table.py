"""Print the speed table. Arguments pick groups of rows by a word of their name."""

import importlib
import sys

from timing import ROWS

GROUPS = ("divergences", "geodesics", "densities", "sets", "waiting")


def duration(seconds):
    unit, scale = next(
        x for x in (("s", 1), ("ms", 1e-3), ("µs", 1e-6), ("ns", 0)) if seconds >= x[1]
    )
    return f"{float(f'{seconds / (scale or 1e-9):.3g}'):g} {unit}"


def times(ratio):
    shown = f"{float(f'{max(ratio, 1 / ratio):.3g}'):,g}×"
    return shown if ratio >= 1 else f"{shown} slower"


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


if __name__ == "__main__":
    main(sys.argv[1:])
