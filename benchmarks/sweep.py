"""Every method on every kind of family and space, beside a baseline; then growth and memory.

`python benchmarks/sweep.py gamma.centroid Simplex` prints each timing whose name has such a word.
"""

import signal
import statistics
import subprocess
import sys
import time
import tracemalloc
import warnings
from typing import NamedTuple

import numpy as np
import sweep_families
import sweep_hilbert
import sweep_learn
import sweep_pairs
from plain_family import NoBaseline
from timing import duration, histograms, scalars, times

import symgeo as sg
from symgeo.manifold.duo import Duo, Nested

LEVELS = ("1 point", "10³ points", "10⁶ numbers")
PATIENCE = 0.25  # Seconds for a call, beyond which the points grow no more
LIMIT = 90  # Seconds for a case, as a baseline may not converge


class Timing(NamedTuple):
    """Seconds for each point, on both sides."""

    label: str
    level: int
    count: int
    ours: float
    theirs: float
    size: str = ""

    @property
    def ratio(self):
        return self.theirs / self.ours

    def __str__(self):
        cells = [
            f"`{self.label}`{self.size}",
            f"{self.count:,}",
            duration(self.ours),
            duration(self.theirs),
        ]
        return f"| {' | '.join(cells)} | {times(self.ratio)} |"


def best(call):
    """The least time of up to 200 calls, within about 30 ms, after one that may compile."""
    call()
    found, end = [], time.perf_counter() + 0.03
    while not found or (len(found) < 200 and time.perf_counter() < end):
        start = time.perf_counter()
        call()
        found.append(time.perf_counter() - start)
    return min(found)


def ladder(sides, most):
    """At each level, the count that was reached, and each side's seconds for a point."""
    count, seconds = 1, [best(side(1)) for side in sides]
    yield count, seconds
    for goal in (min(1000, most), most):
        while count < goal:
            fitting = min(goal, 10 * count, int(count * PATIENCE / max(seconds)))
            if max(seconds) > PATIENCE:
                break
            count = max(fitting, min(4 * count, goal))
            seconds = [best(side(count)) for side in sides]
        yield count, [x / count for x in seconds]


def numbers(result):
    parts = result if isinstance(result, tuple) else [result]
    return np.concatenate([np.ravel(x) + 0.0 for x in parts])


def agree(case, count):
    theirs, ours = case.theirs(count)(), case.ours(count)()
    if not case.compared:
        return True
    ours, theirs = map(numbers, case.compared(ours, theirs))
    close = np.mean(np.isclose(ours, theirs, 1e-4, 1e-6 * np.median(abs(ours))))
    if close <= 0.4:
        print(f"{case.label} and its baseline disagree on {count} points", file=sys.stderr)
    return close > 0.4


def measure(case):
    """Nothing if the family lacks the method, or the baseline is lacking or fails."""
    try:
        if not agree(case, 2):
            return []
    except sg.Unsupported, NoBaseline:
        return []
    sides = case.ours, case.theirs
    if not case.pointwise:  # Its time is not in proportion to the points.
        levels = enumerate(ladder(sides, case.most))
        found = [Timing(case.label, k, count, *seconds) for k, (count, seconds) in levels]
        return found if agree(case, found[-1].count) else []
    levels = enumerate(zip(*(ladder([side], case.most) for side in sides), strict=True))
    return [
        Timing(case.label, k, count, *ours, *theirs) for k, ((count, ours), (_, theirs)) in levels
    ]


def groups():
    for name, size in sweep_families.FAMILIES:
        yield f"`{name}`" + f", size {size}" * (size > 1), sweep_families.cases(name, size)
    for name in sweep_hilbert.SPACES:
        yield f"`{name}`", sweep_hilbert.hilbert_cases(name)
    yield "`gaussian`", sweep_pairs.gaussian_cases()
    yield "`nested`, `duo`", sweep_pairs.duo_cases()
    yield "`learn`", sweep_learn.estimator_cases()


def untimed(labels):
    """The public methods and functions that no row stands for."""
    timed = {word for label in labels for word in label.partition("(")[0].split(".")}
    classes = sg.Manifold, sg.hilbert.Simplex, Nested, Duo
    names = [x for own in classes for x in dir(own) if x[0] != "_" and callable(getattr(own, x))]
    names += [*sg.gaussian.__all__, *sg.learn.__all__, *sg.hilbert.__all__]
    return sorted({*names} - timed - {"HilbertSpace"})


def _too_long(*_):
    raise TimeoutError


def timings(cases):
    signal.signal(signal.SIGALRM, _too_long)
    for case in cases:
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            try:
                signal.alarm(LIMIT)
                yield from measure(case)
            except Exception as error:
                print(f"{case.label} failed: {error!r}", file=sys.stderr)
            finally:
                signal.alarm(0)


def sweep():
    print(f"| group | calls | {' | '.join(LEVELS)} |\n" + "| --- " * 5 + "|")
    everything = []
    for name, cases in groups():
        rows = list(timings(cases))
        ratios = [[row.ratio for row in rows if row.level == level] for level in range(3)]
        cells = [f"{times(statistics.median(x))} ({times(min(x))})" for x in ratios]
        print(f"| {name} | {len(ratios[0])} | {' | '.join(cells)} |", flush=True)
        everything += [row._replace(size=name.rpartition("`")[2]) for row in rows]
    slower = [sum(x.ratio < 1 for x in everything if x.level == level) for level in range(3)]
    print(
        f"| slower than the baseline | of {len(everything) // 3} | {' | '.join(map(str, slower))} |"
    )
    print("\nNot timed:", ", ".join(untimed(x.label for x in everything)) or "nothing")
    print("\n| worst | points | symgeo, a point | baseline | ratio |\n" + "| --- " * 5 + "|")
    for level in range(3):
        chosen = sorted((x for x in everything if x.level == level), key=lambda x: x.ratio)
        print(*chosen[:5], sep="\n")


def growth_and_memory():
    print(
        "\n| call | ten times the points take | memory beyond the result |\n" + "| --- " * 3 + "|"
    )
    gamma, categorical = sg.load("gamma"), sg.load("categorical")
    for work, method, (p, q) in (
        ("`gamma.kl`, 4·10⁷ pairs", gamma.kl, scalars(4 * 10**7)),
        ("`gamma.fisher_rao`, 10⁵ pairs", gamma.fisher_rao, scalars(10**5)),
        (
            "`categorical.kl`, float32, 10³ × 50,000",
            categorical.kl,
            histograms(1000, 50000).astype("f"),
        ),
    ):
        tenth = len(p) // 10
        small = best(lambda f=method, p=p[:tenth], q=q[:tenth]: f(p, q))
        large = best(lambda f=method, p=p, q=q: f(p, q))
        tracemalloc.start()
        result = method(p, q)
        peak = tracemalloc.get_traced_memory()[1] - result.nbytes
        tracemalloc.stop()
        print(f"| {work} | {times(large / small)} | {peak / 1e6:.0f} MB |")


def command_line():
    print("\n| command | time |\n| --- | --- |")
    for words in ("list", "show gamma", "generate gamma -o generated --check", "verify gamma"):
        command = [sys.executable, "-m", "symgeo", *words.split()]
        seconds = best(
            lambda command=command: subprocess.run(command, capture_output=True, check=True)
        )
        print(f"| `symgeo {words}` | {duration(seconds)} |")


if __name__ == "__main__":
    for _, every in groups():
        chosen = (x for x in every if any(word in x.label for word in sys.argv[1:] or [""]))
        for timing in timings(chosen):
            print(timing, flush=True)
