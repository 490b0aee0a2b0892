"""Timing two sides in turn, and the inputs that the rows share."""

import functools
import statistics
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

ROWS = {}


class Row(NamedTuple):
    """Seconds for each item on both sides. `target` is the least ratio of theirs to ours."""

    work: str
    peer: str
    ours: float
    theirs: float
    target: float


class Case(NamedTuple):
    """A method and its baseline. Each side takes a count of points, and gives a call to time."""

    label: str
    ours: Callable
    theirs: Callable
    most: int  # The points that make 10⁶ numbers
    compared: Callable | None  # Takes the two results to what must agree
    pointwise: bool = True


def paired(label, ours, theirs, arguments, most, compared=True, pointwise=True):
    """The case of two functions that take the same `arguments(count)`."""

    def side(function):
        return lambda count: functools.partial(function, *arguments(count))

    both = (lambda *results: results) if compared else None
    return Case(label, side(ours), side(theirs), most, both, pointwise)


def rows(function):
    """Register a function that yields rows."""
    ROWS[function.__name__] = function
    return function


def _burst(call, seconds=0.1):
    """The median call of a burst, less the first, which wakes the threads and fills the caches."""
    time.sleep(0.15)  # BLAS's threads spin for a while after the other side's last call.
    times, end = [], time.perf_counter() + seconds
    while len(times) < 2 or time.perf_counter() < end:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
        if times[-1] > 10 * seconds:
            return times[-1]
    return statistics.median(times[1:])


def alone(call, count=1):
    call()
    return statistics.median(_burst(call) for _ in range(5)) / count


def race(work, peer, ours, theirs, count, target, rtol=1e-8, their_count=None):
    """Warm both sides up, check that they agree (unless `rtol` is None), and alternate them."""
    got, want = ours(), theirs()
    if rtol is not None:
        want = np.asarray(want)
        got = np.asarray(got)[: len(want)] if want.ndim else got
        np.testing.assert_allclose(got, want, rtol=rtol, atol=rtol * 1e-3, err_msg=work)
    bursts = [(_burst(ours), _burst(theirs)) for _ in range(5)]
    mine, other = map(statistics.median, zip(*bursts, strict=True))
    return Row(work, peer, mine / count, other / (their_count or count), target)


def scalars(count, parameters=2, seed=0):
    return np.random.default_rng(seed).uniform(0.5, 10, (2, count, parameters))


def histograms(count, bins, seed=0):
    return np.random.default_rng(seed).dirichlet(np.ones(bins), (2, count))


def covariances(count, d, seed=0):
    factors = np.random.default_rng(seed).normal(size=(2, count, d, 2 * d))
    return factors @ factors.mT


def jax():
    import jax

    jax.config.update("jax_enable_x64", True)
    return jax


def jitted(function, *arrays):
    """A call of `jax.jit(function)` on JAX's own arrays, which waits for the result."""
    compiled, own = jax().jit(function), [jax().numpy.asarray(x) for x in arrays]
    return lambda: compiled(*own).block_until_ready()


def duration(seconds):
    unit, scale = next(
        x for x in (("s", 1), ("ms", 1e-3), ("µs", 1e-6), ("ns", 0)) if seconds >= x[1]
    )
    return f"{float(f'{seconds / (scale or 1e-9):.3g}'):g} {unit}"


def times(ratio):
    shown = f"{float(f'{max(ratio, 1 / ratio):.3g}'):,.9g}×"
    return shown if ratio >= 1 else f"{shown} slower"
