"""`check`: is a claimed formula the derived one?"""

import itertools
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from time import process_time
from typing import Any

import numpy as np
import sympy as sp
from sympy.core.function import AppliedUndef

from symgeo import display
from symgeo.errors import DomainError, Unsupported
from symgeo.symbolic.budget import within
from symgeo.verify.arithmetic import Undefined
from symgeo.verify.compare import Difference, difference
from symgeo.verify.evaluate import Point
from symgeo.verify.prove import proves
from symgeo.verify.region import Region, as_relation, variables_of

_FIRST_SEARCH, _FULL_SEARCH = (42, 200), (210, 700)  # Points anywhere, and near breakpoints


@dataclass(frozen=True, repr=False)
class Check:
    """The result of `check`. It is true unless refuted.

    A refutation has a `counterexample`, which maps each symbol to an exact value; the `values` of
    the two formulas there; and the `entry` of a matrix or array at which they differ.
    """

    verdict: str
    points: int = 0
    counterexample: dict[Any, Any] | None = None
    values: tuple[Any, Any] | None = None
    entry: tuple[int, ...] = ()

    def __bool__(self) -> bool:
        return self.verdict != "refuted"

    def _phrases(self) -> list[Any]:
        if self.values is None:
            count = f"{self.points} point{'s' * (self.points != 1)}"
            return [
                "proved" if self.verdict == "proved" else f"agrees at high precision, at {count}"
            ]
        phrases: list[Any] = ["refuted"]
        for k, (symbol, value) in enumerate((self.counterexample or {}).items()):
            phrases += [
                ", " if k else " at ",
                getattr(symbol, "__name__", symbol),
                " = ",
                display.rounded(value),
            ]
        entry = f" in entry {list(self.entry)}," if self.entry else ""
        a, b = self.values
        digits = next((n for n in (6, 12, 20) if a.evalf(n - 1) != b.evalf(n - 1)), 40)
        return [*phrases, f":{entry} claimed ", a.evalf(digits), ", derived ", b.evalf(digits)]

    def __repr__(self) -> str:
        return "".join(map(display.text, self._phrases()))

    def _repr_latex_(self) -> str:
        return f"${''.join(map(display.latex, self._phrases()))}$"


def _entries(formula: Any, role: str) -> tuple[tuple[int, ...], list[Any]]:
    """The shape and the entries of a list, a matrix or an array; any other formula is one entry."""
    if isinstance(formula, sp.MatrixBase | sp.NDimArray | np.ndarray):
        formula = formula.tolist()
    if isinstance(formula, list | tuple | sp.Tuple):
        parts = [_entries(x, role) for x in formula]
        entries = [x for _, own in parts for x in own]
        regular = len({shape for shape, _ in parts}) == 1
        return ((len(parts), *parts[0][0]) if regular else (len(entries),)), entries
    try:
        formula = sp.sympify(formula, strict=True)
    except sp.SympifyError:
        raise TypeError(f"{role} must be a SymPy expression, got {formula!r}") from None
    if isinstance(formula, sp.Eq) and not formula.lhs.is_Boolean:
        return (), [formula.lhs - formula.rhs]
    if isinstance(formula, sp.MatrixExpr) and formula.shape == (1, 1):
        return (), [sp.Trace(formula)]
    return (), [formula.as_expr() if formula.is_Poly else formula]


def _paired(claimed: Any, derived: Any) -> list[Difference]:
    sides = [_entries(claimed, "claimed"), _entries(derived, "derived")]
    for k, (shape, entries) in enumerate(sides):
        other, others = sides[1 - k]
        if not shape and entries[0] == 0:  # 0 stands for zeros of any shape.
            sides[k] = (
                other,
                [sp.ZeroMatrix(*x.shape) if x.is_Matrix else sp.S.Zero for x in others],
            )
        elif not shape and other and entries[0].is_Matrix and entries[0].rows.is_Integer:
            sides[k] = _entries(entries[0].as_explicit(), "")
    (shape, left), (other, right) = sides
    if [n for n in shape if n != 1] != [n for n in other if n != 1]:
        raise ValueError(f"claimed has shape {shape}, but derived has shape {other}")
    return [Difference(*row) for row in zip(np.ndindex(shape), left, right, strict=True)]


def _relations(domain: Any) -> list[Any]:
    given = domain if isinstance(domain, list | tuple | set | sp.Tuple) else [domain]
    found = [sp.sympify(x) if isinstance(x, bool) else x for x in given]
    for x in found:
        if not isinstance(x, sp.logic.boolalg.Boolean) or x.is_Symbol:
            raise TypeError(f"domain must hold SymPy relations, got {x!r}")
    return [as_relation(part) for x in found for part in sp.And.make_args(x) if part is not sp.true]


def _stand_in(call: Any) -> Any:
    """For an undefined function: a smooth one of no special kind, which depends on its name."""
    source = random.Random(call.name)
    a, b = (sum(sp.Rational(source.randint(5, 40), 37) * x for x in call.args) for _ in "ab")
    value = sp.atan(a + 1) + sp.sin(b) / 3
    return -value - 2 if call.is_nonpositive else value + 2 if call.is_nonnegative else value


def _concrete(formula: Any) -> Any:
    return _derived(_derived(formula).replace(lambda x: isinstance(x, AppliedUndef), _stand_in))


def _functions(formulas: Any) -> dict[Any, Any]:
    """What stood in for each undefined function."""
    found = {}
    for call in sp.ordered(formulas.atoms(AppliedUndef)):
        arguments = sp.symbols(f"t:{len(call.args)}")
        found[call.func] = sp.Lambda(arguments, _stand_in(call.func(*arguments)))
    return found


def _refuse_twins(formulas: Any) -> None:
    known: dict[str, Any] = {}
    for symbol in variables_of(formulas):
        if not symbol.is_Dummy and known.setdefault(str(symbol), symbol) != symbol:
            raise ValueError(
                f"two different symbols are named {symbol}: they differ in their assumptions or "
                "shape. Use the same object in both formulas, as from `family.parameters`"
            )


def _derived(formula: Any) -> Any:
    def is_plain(x: Any) -> bool:  # SymPy's derivatives of matrix expressions can be wrong.
        return isinstance(x, sp.Derivative | sp.Limit) and not x.has(sp.MatrixSymbol)

    return formula.replace(is_plain, lambda x: x.doit(deep=False))


def _exact(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        entries = np.frompyfunc(_exact, 1, 1)(value).tolist()
        return sp.ImmutableMatrix(entries) if value.ndim == 2 else sp.Array(entries)
    return sp.Rational(value) if isinstance(value, Fraction) else sp.sympify(value)


@dataclass
class _Search:
    """Looks for a counterexample, and counts the points at which there was none."""

    pairs: Sequence[Difference]
    region: Region
    agreed: list[Point] = field(default_factory=list)
    inside: list[Point] = field(default_factory=list)
    obstacle: str = ""
    late: bool = False  # Whether the time for some point ran out

    @classmethod
    def of(cls, pairs: Sequence[Difference], relations: Sequence[Any]) -> _Search:
        concrete = [Difference(at, _concrete(a), _concrete(b)) for at, a, b in pairs]
        formulas = [side for pair in concrete for side in pair[1:]]
        return cls(concrete, Region(formulas, [*map(_concrete, relations)]))

    def sweep(self, scattered: int, near: int, seconds: float, end: float = 0) -> Check | None:
        """Until some point agrees, each may take most of the time up to the clock's `end`."""
        region = self.region
        points = itertools.islice(region.scattered(), scattered if region.variables else 1)
        found = self._run(points, seconds / 2, end)
        if found is not None:
            return found
        sharp = region.near_breakpoints(self.agreed[:12] or self.inside[:12])
        return self._run(itertools.islice(sharp, near), seconds / 2, end)

    def _run(self, points: Iterator[Point | None], seconds: float, end: float) -> Check | None:
        deadline = process_time() + seconds
        while (left := deadline - process_time()) > 0:
            batch = within(left + seconds / 4, lambda: [*itertools.islice(points, 1)])
            if not batch:
                break
            if batch[0] is not None:
                self.inside.append(batch[0])
                share = max(seconds, 0 if self.agreed else end - process_time()) / 1.5
                found = within(share, lambda: [self._test(batch[0])])  # noqa: B023
                self.late |= found is None
                if found and found[0] is not None:
                    return found[0]
        return None

    def _test(self, point: Any) -> Check | None:
        try:
            found = difference(self.pairs, point)
        except (Undefined, RecursionError) as error:
            self.obstacle = str(error)
            return None
        if found is None:
            self.agreed.append(point)
            return None
        values = _exact(found.claimed), _exact(found.derived)
        example = {symbol: _exact(value) for symbol, value in point.items()}
        return Check("refuted", len(self.agreed), example, values, found.entry)


def check(claimed: Any, derived: Any, domain: Any = (), *, seconds: float = 10) -> Check:
    """Compare two formulas, or two matrices, arrays or lists of them, entry by entry.

    The verdict is "proved", "agrees" (at high precision, over the domain) or "refuted" (with a
    `counterexample`). Symbols range over the reals that meet their own assumptions and the
    relations in `domain`. It takes about `seconds` of processor time at most.

    >>> import sympy as sp, symgeo as sg
    >>> x = sp.Symbol("x", real=True)
    >>> sg.check(sp.sqrt(x**2), x).verdict
    'refuted'
    >>> sg.check(sp.sqrt(x**2), x, domain=[x > 0])
    proved
    """
    if not 0 < seconds < np.inf:
        raise ValueError(f"seconds must be a positive number, got {seconds!r}")
    end, relations = process_time() + seconds, _relations(domain)
    pairs = [pair for pair in _paired(claimed, derived) if pair.claimed != pair.derived]
    if sp.false in relations:
        raise DomainError("the domain is empty: it contradicts itself or the symbols' assumptions")
    if not pairs:
        return Check("proved")
    given = sp.Tuple(*(side for pair in pairs for side in pair[1:]), *relations)
    search = within(seconds / 4, lambda: _refuse_twins(given) or _Search.of(pairs, relations))  # type: ignore[func-returns-value]
    if search is None:
        raise Unsupported("the formulas are too large to compare in time: raise `seconds`")
    sides = ([*map(_derived, pair[1:])] for pair in pairs)
    # A proof is sought only once a first search has failed, so the two guard each other.
    found = search.sweep(*_FIRST_SEARCH, 0.3 * seconds)
    if found is None and (search.inside or not relations):
        proved = within(0.3 * seconds, lambda: all(proves(a, b, relations) for a, b in sides))
        if proved:
            return Check("proved", len(search.agreed))
    if found is None:
        found = search.sweep(*_FULL_SEARCH, 0.4 * seconds, end)
    if found is not None:
        return replace(found, counterexample=(found.counterexample or {}) | _functions(given))
    if not search.inside and relations:
        raise DomainError(f"no point was found in the domain {relations}")
    if not search.agreed:
        causes = [search.obstacle] if search.obstacle else []
        if search.late or not causes:
            causes.append("it takes too long, so raise `seconds`")
        raise Unsupported(
            f"the formulas were neither proved equal nor evaluated: {'; '.join(causes)}"
        )
    return Check("agrees", len(search.agreed))
