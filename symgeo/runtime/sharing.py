"""Compute only once what the rows of a pointwise call have in common."""

from symgeo.runtime.batch import Batch
from symgeo.runtime.tiers import Runner

# Sharing takes a kernel of its own, so it must save these nanoseconds in a run of rows.
LEAST_SAVING, _SHARED_PART = 5e4, 0.25


def shared_work(work: Runner, batch: Batch) -> tuple[Runner, int | None]:
    """The cheapest way to compute only once what the rows along some batch axis have in common."""
    best: tuple[Runner, int | None] = work, None
    for axis, shared in batch.runs() if batch.count * work.cost > LEAST_SAVING else ():
        other, length = work.sharing(shared), batch.count if batch.flat else batch.shape[axis]
        saved = work.cost - other.cost
        worthwhile = saved > _SHARED_PART * work.cost and saved * length > LEAST_SAVING
        if worthwhile and batch.shape[axis] > 1 and other.cost < best[0].cost:
            best = other, None if batch.flat else axis
    return best
