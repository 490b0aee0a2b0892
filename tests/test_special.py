"""The special functions keep their stated accuracy, in both precisions, against mpmath."""

import functools
import math
from pathlib import Path

import mpmath
import numpy as np
import pytest
from numba import types

from symgeo.native import cache
from symgeo.native.control import loop
from symgeo.native.lanes import DOUBLES, WIDTH, Int, Lanes, builder
from symgeo.native.special import ACCURACY, FUNCTIONS
from symgeo.native.twofold import Twofold

mp = mpmath.MPContext()
mp.prec = 240
TINY, HUGE, INF, NAN = 5e-324, np.finfo(float).max, math.inf, math.nan
# "bare" is a Twofold whose low word is None.
UNITS = {"lanes": 2.0**-53, "twofold": 2.0**-100, "bare": 2.0**-100}


@functools.cache
def compiled(name, orders, arity, precision):
    array = types.float64[::1]

    def write(context, *arrays):
        source, target = (context.make_array(array)(context, builder(), x) for x in arrays)
        size = Int(target.nitems) >> 1

        def place(data, row, i):
            pointer = builder().gep(data.data, [(size * row + i).value])
            return builder().bitcast(pointer, DOUBLES.as_pointer())

        for i in loop(0, size, WIDTH):
            words = [Lanes(builder().load(place(source, j, i), align=8)) for j in range(2 * arity)]
            make = {"lanes": lambda hi, lo: hi, "bare": lambda hi, lo: Twofold(hi)}
            args = list(map(make.get(precision, Twofold), words[::2], words[1::2], strict=True))
            result = FUNCTIONS[name](*orders, *args)
            assert type(result) is type(args[0])
            for j, part in enumerate(Twofold.of(result).parts()):
                builder().store(part, place(target, j, i), align=8)
        return size.value

    key = cache.digest(Path(__file__).read_bytes(), repr((name, orders, arity, precision)))
    return cache.traced_function(key, write, types.int64(array, array))


def evaluate(name, orders, precision, hi, lo=0.0):
    """The high and low words of the results, for arguments of shape (arity, n)."""
    arity, count = np.shape(hi)
    source = np.ones((arity, 2, -(-count // WIDTH) * WIDTH))
    source[:, 0, :count], source[:, 1, :count] = hi, lo
    target = np.empty(source.shape[1:])
    compiled(name, orders, arity, precision)(source.ravel(), target.ravel())
    return target[:, :count]


class Draw:
    def __init__(self, count, seed=0):
        self.count, self.rng = count, np.random.default_rng(seed)

    def even(self, low, high):
        return self.rng.uniform(low, high, self.count)

    def wide(self, low, high):
        return np.exp(self.even(math.log(low), math.log(high)))

    def signed(self, low, high):
        return self.wide(low, high) * self.rng.choice([-1, 1], self.count)


def one(*parts):
    return np.concatenate(parts)[None]


def two(*pairs):
    return np.concatenate([np.array(pair, float) for pair in pairs], axis=1)


def exponents(d):
    edges = [0, TINY, -TINY, 709.78, 708, -708, -745, -745.2, -746.5, -1e270]
    return one(d.even(-750, 709.7), d.even(-2, 2), d.signed(1e-20, 50), d.signed(TINY, 1), edges)


def positives(d):
    edges = [TINY, 2.0**-1022, HUGE, 1, 2, 0.5, math.sqrt(2), math.sqrt(0.5)]
    return one(d.wide(TINY, HUGE), d.even(0.3, 3), 1 + d.signed(1e-16, 0.1), edges)


def increments(d):
    near = d.wide(1e-15, 1) - 1
    return one(d.wide(TINY, HUGE), d.even(-1, 3), d.signed(1e-20, 1), near, [0, -TINY, HUGE])


def ratios(d):
    x, y = d.wide(1e-320, 1e307), d.wide(0.1, 10)
    return two(
        (d.wide(TINY, HUGE), d.wide(TINY, HUGE)),
        (x, x * (1 + d.signed(1e-17, 0.5))),
        (y, y * d.even(0.3, 3)),
        ([TINY, HUGE, HUGE, TINY, 1, 1 - 2.0**-53], [HUGE, TINY, HUGE, TINY, 1 - 2.0**-53, 1]),
    )


def shapes(d, least=1e-300):
    edges = [0.5, 1, 2, 1.4616321449683623, 20, 2.0**32, 2.0**64]
    return one(d.wide(least, 1e300), d.wide(1e-3, 1e3), d.even(0, 6), d.wide(1e-20, 1e20), edges)


def angles(d):
    zeros = np.rint(d.wide(1, 1e9)) * (math.pi / 2) * (1 + d.signed(1e-15, 1e-9))
    return one(d.even(-7, 7), d.signed(TINY, 1), d.signed(1, 1e12), zeros, [0, math.pi])


def points(d):
    x = d.signed(1e-320, 1e305)
    return two(
        (d.signed(TINY, HUGE), d.signed(TINY, HUGE)),
        (x * d.signed(1e-3, 1e3), x),
        (d.even(-1, 1), d.even(-1, 1)),
        ([0, 0, 1, -1, HUGE, TINY], [1, -1, 0, 0, HUGE, -TINY]),
    )


def deviates(d):
    edges = [0, 0.5, -0.5, 26.6, 27.2, 9.14, 1e150]
    return one(d.even(-2, 2), d.even(-7, 28), d.signed(TINY, 1), d.signed(1, 1e30), edges)


def orders_and_squares(d):
    nu = d.wide(10, 1e5)
    return two(
        (d.even(-1, 40), d.even(0, 40) ** 2),
        (d.even(-1, 140), d.even(0, 140) ** 2),
        (d.wide(1e-15, 10) - 1, d.wide(1e-3, 1e5)),
        (d.wide(1e-3, 1e5) - 1e-3, d.wide(TINY, 1e3)),
        (d.wide(1e-3, 1e5) - 1e-3, d.wide(1e20, 1e300)),
        (nu, nu * d.wide(0.1, 1e3)),
        ([0, 0.5, -0.5, 0, 0, 1e5, 3000], [0, 0, 1, 1024, 16384, 1e10, 1e8]),
    )


def orders_and_arguments(d):
    few = Draw(d.count // 10, d.rng)
    return two(
        (few.even(-5, 5), few.wide(0.01, 100)),
        (few.signed(1e-12, 100), few.wide(1e-8, 1e3)),
        (few.signed(1e-3, 30), few.wide(1e-250, 1)),
        (few.signed(1e-3, 1e5), few.wide(1e10, 1e60)),
        (few.signed(10, 1e5), few.wide(1e-3, 50)),
        ([0, 0.5, 1, 60], [1, 2, 1e-3, 40]),
    )


def log_erfc(x):
    return (
        mp.log1p(-mp.erf(x))
        if x < 1
        else mp.log(mp.hyperu(0.5, 0.5, x * x) / mp.sqrt(mp.pi)) - x * x
    )


def hyp0f1(nu, s):
    return mp.hyp0f1(nu + 1, s / 4, maxterms=10**6)


def log_bessel_i(nu, s):
    if s < 1e-40:
        return s / 4 / (nu + 1) * (1 - s / 8 / (nu + 1) / (nu + 2))
    return mp.log(hyp0f1(nu, s))


def log_bessel_k(nu, x):
    with mp.extraprec(200):
        return mp.log(mp.besselk(nu, x)) + x


def bessel_k_moment(k, nu, x):
    if nu == 0 and k % 2:
        return 0
    step = mp.ldexp(1, -70)
    with mp.workprec(180 + 70 * k + 2 * max(0, mp.mag(x))):
        values = [mp.besselk(nu + (i - k / 2) * step, x) for i in range(k + 1)]
        return mp.difference(values, k) / step**k / mp.besselk(nu, x)


CASES = {
    ("exp", ()): (mp.exp, exponents),
    ("expm1", ()): (mp.expm1, exponents),
    ("log", ()): (mp.log, positives),
    ("log1p", ()): (mp.log1p, increments),
    ("log_ratio", ()): (lambda a, b: mp.log1p((a - b) / b) if a > b / 2 else mp.log(a / b), ratios),
    ("lgamma", ()): (mp.loggamma, functools.partial(shapes, least=TINY)),
    **{
        ("polygamma", (k,)): (
            functools.partial(mp.psi, k),
            functools.partial(shapes, least=1e-300 ** (1 / (k + 1))),
        )
        for k in range(9)
    },
    ("sin", ()): (mp.sin, angles),
    ("cos", ()): (mp.cos, angles),
    ("atan2", ()): (mp.atan2, points),
    ("erf", ()): (mp.erf, deviates),
    ("erfc", ()): (lambda x: mp.erfc(min(x, 100)), deviates),
    ("log_erfc", ()): (log_erfc, deviates),
    ("log_bessel_i", ()): (log_bessel_i, orders_and_squares),
    ("bessel_i_ratio", ()): (
        lambda nu, s: hyp0f1(nu + 1, s) / hyp0f1(nu, s) / (2 * nu + 2),
        orders_and_squares,
    ),
    ("log_bessel_k", ()): (log_bessel_k, orders_and_arguments),
    **{
        ("bessel_k_moment", (k,)): (functools.partial(bessel_k_moment, k), orders_and_arguments)
        for k in range(1, 5)
    },
}


def errors(name, orders, precision, draw):
    """Arguments, and the errors there as fractions of what the contract allows."""
    oracle, arguments = CASES[name, orders]
    hi = arguments(draw)
    lo = hi * 2.0**-54 * draw.rng.uniform(-1, 1, hi.shape) * (precision == "twofold")
    ulps, floor = ACCURACY["digamma" if orders == (0,) else name]
    found = []
    for x, rest, words in zip(hi.T, lo.T, evaluate(name, orders, precision, hi, lo).T, strict=True):
        exact = oracle(*(mp.mpf(a) + b for a, b in zip(x, rest, strict=True)))
        allowed = ulps * UNITS[precision] * (abs(exact) + floor) + TINY
        found.append(float(abs(mp.mpf(words[0]) + words[1] - exact) / allowed))
    return hi, np.array(found)


def each_case(test):
    ids = ["".join([name, *map(str, orders)]) for name, orders in CASES]
    return pytest.mark.parametrize(("name", "orders"), CASES, ids=ids)(test)


@each_case
@pytest.mark.parametrize("precision", UNITS)
def test_accuracy(name, orders, precision):
    x, found = errors(name, orders, precision, Draw(60))
    assert np.all(found <= 1), (x[:, ~(found <= 1)], found[~(found <= 1)])


@each_case
@pytest.mark.parametrize("precision", ["lanes", "twofold"])
def test_a_lane_ignores_the_others(name, orders, precision):
    draw = Draw(100)
    x = CASES[name, orders][1](draw)
    garbage = draw.rng.integers(-(2**63), 2**63, x.shape).view(float)
    garbage[:, ::2] = draw.rng.choice([NAN, INF, -INF, 0, -1, HUGE, TINY], garbage[:, ::2].shape)
    mixed = np.stack([x, garbage], axis=-1).reshape(len(x), -1)
    alone = evaluate(name, orders, precision, np.repeat(x, WIDTH, axis=1))[:, ::WIDTH]
    np.testing.assert_array_equal(evaluate(name, orders, precision, mixed)[:, ::2], alone)


@each_case
@pytest.mark.parametrize("precision", ["lanes", "twofold"])
def test_nan_gives_nan(name, orders, precision):
    x = CASES[name, orders][1](Draw(8))
    for i in range(len(x)):
        spoilt = np.where(np.arange(len(x))[:, None] == i, NAN, x)
        assert np.isnan(evaluate(name, orders, precision, spoilt)[0]).all()


LIMITS = [
    ("exp", (), [[-INF, -1e270, 0, 709.79, 1e270, INF]], [0, 0, 1, INF, INF, INF]),
    ("expm1", (), [[-INF, -1e270, 0, 709.79, 1e270, INF]], [-1, -1, 0, INF, INF, INF]),
    ("log", (), [[0, -0.0, -TINY, -1, -INF, INF, 1]], [-INF, -INF, NAN, NAN, NAN, INF, 0]),
    ("log1p", (), [[-1, -2, -INF, INF, 0]], [-INF, NAN, NAN, INF, 0]),
    ("log_ratio", (), [[0, 1, 0, -1, 1, INF], [1, 0, 0, 1, -1, 1]], [-INF, INF, *[NAN] * 3, INF]),
    ("sin", (), [[0, INF, 1e300]], [0, NAN, NAN]),
    ("erf", (), [[0, INF, -INF]], [0, 1, -1]),
    ("erfc", (), [[0, INF, -INF]], [1, 0, 2]),
    ("log_bessel_i", (), [[-1, 1, 1], [1, -1, 0]], [NAN, NAN, 0]),
    ("log_bessel_k", (), [[1, 1, INF], [0, -1, 1]], [NAN] * 3),
    ("lgamma", (), [[0, -0.5, -30, -INF]], [NAN] * 4),
    *(("polygamma", (k,), [[0, -0.5, -30, -INF]], [NAN] * 4) for k in range(3)),
]


@pytest.mark.parametrize(("name", "orders", "x", "expected"), LIMITS)
@pytest.mark.parametrize("precision", ["lanes", "twofold"])
def test_limits(name, orders, x, expected, precision):
    np.testing.assert_array_equal(evaluate(name, orders, precision, x).sum(axis=0), expected)


def disagreement(name, orders, draw):
    """Arguments, and how far the two precisions differ there, as a fraction of what is allowed."""
    x = CASES[name, orders][1](draw)
    (single, _), (hi, lo) = (evaluate(name, orders, kind, x) for kind in ("lanes", "twofold"))
    ulps, floor = ACCURACY["digamma" if orders == (0,) else name]
    return x, abs(single - hi - lo) / (ulps * UNITS["lanes"] * (abs(hi) + floor) + 2 * TINY)


@each_case
def test_float64_agrees_with_double_double_at_many_points(name, orders):
    assert disagreement(name, orders, Draw(10000))[1].max() <= 1


def test_bessel_k_obeys_its_recurrence_where_mpmath_fails():
    """K_{ν+1} = K_{ν−1} + (2ν/x) K_ν, and its derivative, with order and argument both large."""
    draw = Draw(16)
    nu = np.rint(draw.wide(100, 1e5) * 8) / 8
    x = nu * draw.wide(0.01, 100)

    def around(name, *orders):
        words = [evaluate(name, orders, "twofold", [nu + step, x]).T for step in (-1, 0, 1)]
        return [[mp.fsum(row[i]) for row in words] for i in range(len(x))]

    rows = zip(nu, x, around("log_bessel_k"), around("bessel_k_moment", 1), strict=True)
    for n, z, logs, slopes in rows:
        below, above = mp.exp(logs[0] - logs[2]), mp.exp(logs[1] - logs[2]) * 2 / z
        allowed = 32 * UNITS["twofold"] * (abs(logs[2]) + 1)
        assert abs(below + n * above - 1) < allowed
        assert abs((below * slopes[0] + above * (n * slopes[1] + 1)) / slopes[2] - 1) < allowed
