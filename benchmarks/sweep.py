"""Every closed form of every kind of family, beside plain NumPy; then growth and memory."""

import contextlib
import functools
import statistics
import subprocess
import sys
import time
import tracemalloc
from pathlib import Path

import numpy as np
from plain import baseline
from timing import duration, histograms, scalars, times

import symgeo as sg

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from points import draw, each, flat, is_scalar, manifold, scaled, tangent

# `beta_prime` and `shared_rate_gammas` are not shipped.
FAMILIES = [
    ("poisson", 1), ("normal", 1), ("gamma", 1), ("von_mises", 1), ("beta_prime", 1), ("gumbel", 1),
    ("categorical", 5), ("categorical_logits", 700), ("dirichlet", 30), ("shared_rate_gammas", 11),
    ("itakura_saito", 129), ("mvn", 5), ("centered_mvn", 70), ("wishart", 14),
]  # fmt: skip
METHODS = {
    "p": "to_natural to_expectation metric christoffel scalar_curvature entropy",
    "theta": "from_natural cumulant grad_cumulant",
    "eta": "from_expectation negentropy grad_negentropy",
    "p q": "kl jeffreys bregman jensen bhattacharyya hellinger jensen_shannon fisher_rao log",
    "p q t": "renyi skew_kl geodesic",
    "p v": "exp natural_gradient",
    "p q v": "transport",
    "p u v": "inner sectional_curvature",
}
DENSE = ("metric", "christoffel", "scalar_curvature")


def best(call):
    """The least time of up to 20 calls, within about 30 ms."""
    found, end = [], time.perf_counter() + 0.03
    while len(found) < 2 or (len(found) < 20 and time.perf_counter() < end):
        start = time.perf_counter()
        call()
        found.append(time.perf_counter() - start)
    return min(found)


def arguments(m, size):
    p = draw(m, 8, 11, size)
    found = {
        "p": p,
        "q": draw(m, 8, 12, size),
        "u": tangent(m, p, 13),
        "v": scaled(tangent(m, p, 14), 0.1),
    }
    if m.formulas.has("natural"):
        found |= {"theta": m.to_natural(p), "eta": m.to_expectation(p)}
    return found


def calls(m, pool, count):
    """Each method's name, and a call of it on `count` points."""
    given = {k: each(lambda x: np.resize(x, (count, *x.shape[1:])), v) for k, v in pool.items()}
    for keys, methods in METHODS.items():
        for method in methods.split() if set(keys.split()) <= {*pool, "t"} else ():
            args = [given.get(key, 0.3) for key in keys.split()]
            yield method, functools.partial(getattr(m, method), *args, errors="nan")


def measure(name, size):
    """For each closed form and each of three counts of points: its time, and its baseline's."""
    m, closed = manifold(name), set()
    pool = arguments(m, size)
    width = flat(pool["p"]).shape[1]
    for method, call in calls(m, pool, 1):
        with contextlib.suppress(sg.Unsupported):
            if (method not in DENSE or is_scalar(m)) and baseline(call):
                closed.add(method)
    for level, count in enumerate((1, min(1000, 10**6 // width), 10**6 // width)):
        for method, call in calls(m, pool, count):
            if method in closed:
                with np.errstate(all="ignore"):
                    yield level, f"`{name}.{method}`", count, best(call), best(baseline(call))


def sweep():
    print("| family | size | methods | 1 point | 10³ points | 10⁶ numbers |\n" + "| --- " * 6 + "|")
    everything = []
    for name, size in FAMILIES:
        rows = list(measure(name, size))
        ratios = [
            [plain / ours for k, _, _, ours, plain in rows if k == level] for level in range(3)
        ]
        cells = [f"{times(statistics.median(x))} ({times(min(x))})" for x in ratios]
        print(f"| `{name}` | {size} | {len(ratios[0])} | {' | '.join(cells)} |", flush=True)
        everything += rows
    print("\n| worst | points | symgeo | NumPy | ratio |\n" + "| --- " * 5 + "|")
    for levels in ((0,), (1, 2)):
        chosen = sorted(
            (row for row in everything if row[0] in levels), key=lambda row: row[4] / row[3]
        )
        for _, work, count, ours, plain in chosen[:5]:
            cells = [work, f"{count:,}", duration(ours), duration(plain), times(plain / ours)]
            print(f"| {' | '.join(cells)} |")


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
