"""Every family that the law tests cover, and seeded points and tangents for any of them."""

import functools

import numpy as np
import textbook

import symgeo as sg

CONSTANTS = {"trials": 7, "minimum": 1.5, "successes": 2.5, "lower": -1.0, "upper": 2.0}
CONSTANTS |= {"beta": 0.5, "df": 4.0}


@functools.cache
def shipped(name):
    module = __import__(f"symgeo.generated.{name}", fromlist=["CONSTANTS"])
    return sg.load(name, **{constant: CONSTANTS[constant] for constant in module.CONSTANTS})


def manifold(name):
    return shipped(name) if name in sg.names() else textbook.manifold(name)


def is_scalar(m):
    return not any(block.shape for block in m.formulas.space.blocks)


def _block(block, count, size, rng):
    if len(block.shape) == 2:
        factor = rng.normal(size=(count, size, 3 * size + 2))
        return factor @ factor.mT / (3 * size + 2)
    shape = (count, size)[: 1 + len(block.shape)]
    if block.simplex:
        return rng.dirichlet(np.full(size, 3.0), count)
    styles = [rng.normal(size=shape), rng.uniform(0.6, 6, shape), rng.uniform(0.1, 0.9, shape)]
    styles += [styles[2] / size, styles[1] + 1.2 * size] if size > 1 else []
    choice = rng.integers(len(styles), size=count)
    values = np.stack(styles)[choice, np.arange(count)]
    return values - values.mean(axis=-1, keepdims=True) if block.centred else values


def assemble(m, blocks):
    if is_scalar(m) and len(blocks) > 1:
        return np.stack(blocks, axis=-1)
    return blocks[0] if len(blocks) == 1 else tuple(blocks)


def each(function, *points):
    """Apply a function to the arrays of points, block by block."""
    if isinstance(points[0], tuple):
        return tuple(function(*blocks) for blocks in zip(*points, strict=True))
    return function(*points)


def flat(point):
    """One row for each point of a batch."""
    blocks = point if isinstance(point, tuple) else (point,)
    return np.concatenate([np.reshape(x, (len(x), -1)) for x in blocks], axis=1)


def draw(m, count, seed, size=3):
    rng = np.random.default_rng(seed)
    blocks = [_block(block, 400 * count, size, rng) for block in m.formulas.space.blocks]
    point = assemble(m, blocks)
    # Well inside: a finite difference must not leave the domain.
    inside = m.contains(point)
    if not any(block.simplex for block in m.formulas.space.blocks):
        inside &= m.contains(each(lambda x: 1.1 * x, point))
        inside &= m.contains(each(lambda x: 0.9 * x, point))
    chosen = np.flatnonzero(inside)[:count]
    assert len(chosen) == count
    return each(lambda x: x[chosen], point)


def tangent(m, p, seed):
    """A tangent of unit length at each point."""
    rng, blocks = np.random.default_rng(seed), m.formulas.space.blocks
    parts = list(np.moveaxis(p, -1, 0)) if is_scalar(m) and len(blocks) > 1 else p
    noise = []
    for block, part in zip(blocks, parts if len(blocks) > 1 else [parts], strict=True):
        x = rng.normal(size=part.shape)
        x = x + x.mT if len(block.shape) == 2 else x
        noise.append(x - x.mean(axis=-1, keepdims=True) if block.simplex or block.centred else x)
    v = assemble(m, noise)
    return scaled(v, 1 / np.sqrt(m.inner(p, v, v)))


def scaled(v, factor):
    factor = np.asarray(factor)
    return each(lambda x: x * factor.reshape(factor.shape + (1,) * (x.ndim - factor.ndim)), v)


def moved(p, v, step):
    return each(np.add, p, scaled(v, step))


def assert_close(got, want, rtol):
    """Each point of a batch, against its largest entry."""
    got, want = flat(got), flat(want)
    assert got.shape == want.shape
    scale = np.abs(want).max(axis=1, keepdims=True)
    assert np.all(np.abs(got - want) <= rtol * scale), np.max(np.abs(got - want) / scale)
