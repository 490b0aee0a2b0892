"""Write symgeo/native/special/fitted.py, the float64 approximations that are fitted.

Run `python tools/fit_coefficients.py` (some seconds). Each fit is the one of lowest degree whose
error, before its coefficients are rounded, is within the stated number of units of 2⁻⁵³.
"""

import itertools
import textwrap
from pathlib import Path

from mpmath import mp

TARGET = Path(__file__).parent.parent / "symgeo" / "native" / "special" / "fitted.py"
mp.dps = 90
UNIT = mp.mpf(2) ** -53


def between(low, high):
    return lambda t: low + (mp.mpf(high) - low) * t


def beyond(low, middle):
    return lambda t: low + middle * t / (1 - t)


def samples(function, size, place, count):
    """(x, f(x), the size that an error at x is measured against), at Chebyshev points."""
    points = [place(mp.sinpi(mp.mpf(2 * i + 1) / (4 * count)) ** 2) for i in range(count)]
    return [(x, f, size(x, f)) for x in points for f in [function(x)]]


def value(coefficients, x):
    return mp.fdot(coefficients, [x**i for i in range(len(coefficients))])


def least_squares(data, above, below):
    """P and Q of these degrees, with Q(0) = 1, by Sanathanan and Koerner's iteration."""
    q = [mp.binomial(below, i) for i in range(below + 1)]
    for _ in range(4 if below else 1):
        rows = []
        for x, f, size in data:
            weight = 1 / (size * value(q, x))
            terms = [x**i for i in range(above + 1)] + [-f * x**i for i in range(1, below + 1)]
            rows.append([weight * term for term in [*terms, f]])
        *columns, target = zip(*rows, strict=True)
        gram = mp.matrix([[mp.fdot(a, b) for b in columns] for a in columns])
        solution = list(mp.lu_solve(gram, [mp.fdot(a, target) for a in columns]))
        p, q = solution[: above + 1], [mp.one, *solution[above + 1 :]]
    return p, q


def fit(function, size, place, units, excess=None):
    """A polynomial, or a pair (P, Q) with deg P = deg Q + excess."""
    data, check = (samples(function, size, place, count) for count in (64, 150))
    for degree in itertools.count(3 if excess is None else 6):
        p, q = least_squares(data, degree, 0 if excess is None else degree - excess)
        error = max(abs(value(p, x) / value(q, x) - f) / scale for x, f, scale in check) / UNIT
        if error <= units:
            print(f"degrees {len(p) - 1}/{len(q) - 1}: {float(error):.2g} units", flush=True)
            p, q = (tuple(map(float, part)) for part in (p, q))
            return p if excess is None else (p, q)


def relative(x, f):
    return abs(f)


def absolute(x, f):
    return 1


def binet(x):
    return mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2


def scaled_polygamma(k):
    return lambda x: x ** (k + 1) * mp.psi(k, x)


def tables():
    """Name, what is approximated, and the coefficients."""
    yield (
        "EXP",
        "(exp(r) − 1 − r) / r², |r| ≤ log(2) / 2",
        fit(lambda r: (mp.expm1(r) - r) / r**2, lambda r, f: 1 / abs(r), between(-0.35, 0.35), 0.5),
    )
    yield (
        "ATANH",
        "(2 atanh(s) / s − 2) / z, z = s² ≤ 1/25",
        fit(
            lambda z: (2 * mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 2) / z,
            lambda z, f: 2 / z,
            between(0, 0.04),
            0.4,
        ),
    )
    yield (
        "BINET",
        "log Γ(x) − (x − ½) log x + x − ½ log 2π, x ≥ ½",
        fit(binet, lambda x, f: 1 + mp.log(1 + x), beyond(0.5, 2), 3, -1),
    )
    yield (
        "DIGAMMA",
        "x (log x − ψ(x)), x ≥ ½",
        fit(lambda x: x * (mp.log(x) - mp.psi(0, x)), lambda x, f: x, beyond(0.5, 2), 1, 0),
    )
    yield (
        "LGAMMA_SMALL",
        "log Γ(1 + x) / x, 0 ≤ x ≤ ½",
        fit(lambda x: mp.loggamma(1 + x) / x, lambda x, f: 1 / x, between(0, 0.5), 2),
    )
    yield (
        "DIGAMMA_SMALL",
        "ψ(1 + x), 0 ≤ x ≤ ½",
        fit(lambda x: mp.psi(0, 1 + x), lambda x, f: 1 / x, between(0, 0.5), 1),
    )
    yield (
        "ERFCX",
        "exp(x²) erfc(x), x ≥ ½",
        fit(lambda x: mp.exp(x * x) * mp.erfc(x), relative, beyond(0.5, 2), 1, -1),
    )
    yield (
        "POLYGAMMA",
        "x^(k + 1) ψ_k(x), x ≥ 0, by k",
        {k: fit(scaled_polygamma(k), relative, beyond(0, 1 + k / 2), 2.5, 1) for k in range(1, 9)},
    )


def main():
    lines = [
        '"""Coefficients, lowest power first; a pair is a numerator and a denominator.',
        "",
        "Written by tools/fit_coefficients.py.",
        '"""',
        "",
        "# fmt: off",
    ]
    for name, meaning, coefficients in tables():
        text = textwrap.fill(f"{name} = {coefficients}", 100, subsequent_indent="    ")
        lines += [f"# {meaning}", text, ""]
    TARGET.write_text("\n".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
