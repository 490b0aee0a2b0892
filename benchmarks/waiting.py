"""How long a user waits for the first result, each time in a new process."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import Row, rows

DECLARE = """
import time, sympy as sp, symgeo as sg
a, b = sp.symbols("a b", positive=True)
start = time.perf_counter()
family = sg.exponential_family("own", parameters=[a, b], natural={natural}, cumulant={cumulant})
family.compile().{method}([2.0, 1.0], [3.0, 0.5])
print(time.perf_counter() - start)
"""
NAKAGAMI = {"natural": "[2 * a - 1, -a / b]", "cumulant": "sp.loggamma(a) - a * sp.log(a / b)"}
BETA_PRIME = {"natural": "[a - 1, -a - b]", "cumulant": "sp.log(sp.beta(a, b))"}
TRIVIAL = "import numba\n@numba.njit(cache=True)\ndef f(x):\n    return x + 1\nf(1.0)\n"
LOAD = "import symgeo as sg\nsg.load('gamma').kl([2.0, 1.0], [3.0, 0.5])\n"


def process(arguments, cache):
    """Its output and its wall time."""
    start, environment = time.perf_counter(), {**os.environ, "SYMGEO_CACHE": cache}
    done = subprocess.run(
        [sys.executable, *arguments], env=environment, capture_output=True, check=True
    )
    return done.stdout, time.perf_counter() - start


def first(method, family, cache):
    return float(process(["-c", DECLARE.format(method=method, **family)], cache)[0])


@rows
def waiting():
    with tempfile.TemporaryDirectory() as cache:
        yield Row(
            "declaration to first `kl`, empty cache",
            "the limit",
            first("kl", NAKAGAMI, cache),
            5,
            1,
        )
    with tempfile.TemporaryDirectory() as cache:
        yield Row(
            "… to first `fisher_rao`", "the limit", first("fisher_rao", NAKAGAMI, cache), 25, 1
        )
        yield Row("… for a later family", "the limit", first("fisher_rao", BETA_PRIME, cache), 5, 1)
        scripts = [Path(cache, "ours.py"), Path(cache, "trivial.py")]
        for script, text in zip(scripts, (LOAD, TRIVIAL), strict=True):
            script.write_text(text)
        runs = [[process([script], cache)[1] for script in scripts] for _ in range(8)][1:]
        ours, theirs = map(statistics.median, zip(*runs, strict=True))
        yield Row(
            "new process, warm cache, `gamma.kl`", "a cached Numba function", ours, theirs, 1 / 1.5
        )
