"""Print the worst relative error of each shipped family with a potential, against mpmath."""

import sys
from pathlib import Path

import numpy as np
import sympy as sp

import symgeo as sg

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
from oracle import Oracle, errors, wide_pairs
from points import draw, each, is_scalar, manifold


def tensor_errors(m, family, count=100):
    """KL at size 3, on points scaled by up to 1e±6 and separated by as little as 1e-12."""
    rng, blocks = np.random.default_rng(0), m.formulas.space.blocks
    p, q = draw(m, count, 1), draw(m, count, 2)
    share, scale = 10 ** rng.uniform(-12, 0, count), 10 ** rng.uniform(-6, 6, count)
    scale = np.ones(count) if any(b.simplex for b in blocks) else scale
    q = each(lambda x, y: ((x.T + share * (y - x).T) * scale).T, p, q)
    p = each(lambda x: (x.T * scale).T, p)
    for k in np.flatnonzero(m.contains(p) & m.contains(q)):
        pair = [each(lambda x, k=k: x[k], point) for point in (p, q)]
        exact = [
            [
                _exact(x, b.simplex)
                for x, b in zip(point if len(blocks) > 1 else [point], blocks, strict=True)
            ]
            for point in pair
        ]
        formula = family.kl(*exact).subs({c: m.constants[str(c)] for c in family.constants})
        value = float(sp.re(formula.evalf(100)))
        if value > 1e-80:  # The oracle has 120 digits.
            yield abs(m.kl(*pair) / value - 1)


def _exact(x, simplex):
    entries = np.frompyfunc(lambda value: sp.Float(value, 120), 1, 1)(x)
    return np.asarray(entries / entries.sum() if simplex else entries).tolist()


def main():
    print("| family | worst error |\n| --- | --- |")
    for name in sg.names():
        m, family = manifold(name), sg.spec(name)
        if not m.formulas.has("natural"):
            continue
        if is_scalar(m):
            found = errors(m, Oracle(family, **m.constants), *wide_pairs(m, family, 200, seed=1))
        else:
            found = tensor_errors(m, family)
        print(f"| `{name}` | {max(found):.0e} |", flush=True)


if __name__ == "__main__":
    main()
