"""A method that works row by row, on each chunk by itself."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from symgeo.chunked.blocks import NUMBER, Blocks, Layout, named, unpack
from symgeo.chunked.tasks import located, task
from symgeo.manifold.routing import spaces_of
from symgeo.runtime.elsewhere import is_lazy
from symgeo.runtime.space import real_array


def pointwise(manifold: Any, name: str, given: dict[str, Any]) -> Any:
    spaces = spaces_of(manifold, given)
    for number in ("t", "alpha"):  # A single α stays a number: it may choose a closed form.
        if number in given and (is_lazy(given[number]) or real_array(given[number], number).ndim):
            spaces[number] = NUMBER
    options = {key: value for key, value in given.items() if key not in spaces}
    blocks = Blocks(spaces, given)
    model = getattr(manifold, name)(**blocks.empty(), **options)
    results = blocks.map(task(_on_chunk, manifold, name, blocks.layout, options), name)
    parts = (unpack(results, k, x.shape[1:], x.dtype) for k, x in enumerate(_leaves(model)))
    return _like(model, parts)


def _on_chunk(
    manifold: Any, name: str, layout: Layout, options: dict[str, Any], corner: Any, *arrays: Any
) -> tuple[np.ndarray, ...]:
    with located(corner):
        return tuple(_leaves(getattr(manifold, name)(**named(layout, arrays), **options)))


def _leaves(result: Any) -> Iterator[np.ndarray]:
    if isinstance(result, tuple):
        for part in result:
            yield from _leaves(part)
    elif result is not None:
        yield np.asarray(result)


def _like(model: Any, leaves: Iterator[Any]) -> Any:
    if isinstance(model, tuple):
        return getattr(model, "_make", tuple)([_like(part, leaves) for part in model])
    return None if model is None else next(leaves)
