"""A family's formulas, as plain text and as LaTeX. A user's names are always shown as text."""

import re
import textwrap
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import sympy as sp
from sympy.printing.latex import LatexPrinter, greek_letters_set
from sympy.printing.precedence import PRECEDENCE
from sympy.printing.str import StrPrinter

from symgeo.errors import NoClosedForm, Unsupported
from symgeo.symbolic.budget import within
from symgeo.symbolic.charts import symbol_like
from symgeo.symbolic.domain import assumed
from symgeo.symbolic.textbook import size

if TYPE_CHECKING:
    from symgeo.family import Family

_WIDTH = 100
_LONG, _TOO_LONG = 60, 2500  # Sizes from which a formula is abbreviated, and left out
_SECONDS = 5  # For one formula
_PLAIN_NAME = re.compile(r"(\\?[A-Za-z]+)(\d*)(?:_([A-Za-z0-9]+)|_\{([A-Za-z0-9]+)\})?")
_GREEK = {*greek_letters_set, "varphi", "vartheta", "varepsilon", "lambda"} - {"omicron", "lamda"}
_GREEK |= {"Gamma", "Delta", "Theta", "Lambda", "Xi", "Pi", "Sigma", "Phi", "Psi", "Omega"}
_ESCAPES = {"\\": r"\backslash{}", "^": r"\hat{}", "~": r"\sim{}", "<": r"\lt{}", ">": r"\gt{}"}


class Row(NamedTuple):
    label: str
    symbol: str  # As text
    macro: str  # As LaTeX
    value: Any  # A formula, a list of them, or a remark


def printable(words: str) -> str:
    """On one line, and with no control character for a terminal to obey."""
    return "".join(x if x.isprintable() else ascii(x)[1:-1] for x in words)


def rounded(value: Any) -> Any:
    """A number, or an array of them, with a long fraction as a short decimal."""
    if isinstance(value, sp.Lambda):
        return value
    if hasattr(value, "applyfunc"):
        return value.applyfunc(rounded)
    return value if value.is_Rational and abs(value.p) * value.q < 10**6 else value.evalf(15)


class _Text(StrPrinter):
    def _print_Pow(self, expr: Any, rational: bool = False) -> str:
        if expr.exp.is_Integer and expr.exp < -1:
            return f"1/{self.parenthesize(expr.base, PRECEDENCE['Pow'])}**{-expr.exp}"
        return super()._print_Pow(expr, rational)

    def _print_MatrixBase(self, matrix: Any) -> str:
        return self._print(matrix.tolist())

    def _print_Dummy(self, symbol: Any) -> str:
        return symbol.name

    def _print_AppliedPredicate(self, expr: Any) -> str:
        return f"{self._print(expr.arguments[0])} {str(expr.function.name).replace('_', ' ')}"


def text(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(text, value))
    return printable(
        value if isinstance(value, str) else _Text({"full_prec": False}).doprint(value)
    )


def latex_text(words: str) -> str:
    """Any text, as text in a formula."""

    def escape(match: re.Match[str]) -> str:
        return "}" + _ESCAPES.get(match[0], "\\" + match[0]) + r"\text{"

    return r"\text{" + re.sub(r"[\\^~<>#$%&_{}]", escape, printable(words)) + "}"


def _latex_name(name: str) -> str:
    """Letters, Greek ones too, with a subscript and primes; any other name is text."""

    def word(letters: str) -> str:
        if letters in _GREEK:
            return "\\" + letters
        return letters if len(letters) == 1 or letters.isdigit() else rf"\mathrm{{{letters}}}"

    stem = name.rstrip("'")
    plain = _PLAIN_NAME.fullmatch(stem)
    if plain is None or (stem[0] == "\\" and plain[1][1:] not in _GREEK):
        shown = latex_text(stem)
    else:
        below = ",".join(word(x) for x in plain.groups()[1:] if x)
        shown = word(plain[1].lstrip("\\")) + (f"_{{{below}}}" if below else "")
    return "{" + shown + "'" * (len(name) - len(stem)) + "}"


class _Latex(LatexPrinter):
    def _print_Symbol(self, symbol: Any, style: str = "plain") -> str:
        return _latex_name(symbol.name)

    _print_MatrixSymbol = _print_Symbol

    def _print_Relational(self, expr: Any) -> str:
        sign = {"<": r"\lt", ">": r"\gt"}.get(expr.rel_op)  # No page can take these for a tag.
        if sign is None:
            return super()._print_Relational(expr)
        return f"{self._print(expr.lhs)} {sign} {self._print(expr.rhs)}"

    def _print_AppliedPredicate(self, expr: Any) -> str:
        words = " " + str(expr.function.name).replace("_", " ")
        return self._print(expr.arguments[0]) + latex_text(words)

    def _print_polygamma(self, expr: Any, exp: str | None = None) -> str:
        order, x = expr.args
        mark = "'" * order if order in (0, 1, 2) else f"^{{({self._print(order)})}}"
        call = rf"\psi{mark}\left({self._print(x)}\right)"
        return call if exp is None else f"{{{call}}}^{{{exp}}}"

    def _print_loggamma(self, expr: Any, exp: str | None = None) -> str:
        call = rf"\log \Gamma\left({self._print(expr.args[0])}\right)"
        return call if exp is None else rf"\left({call}\right)^{{{exp}}}"


def latex(value: Any) -> str:
    if isinstance(value, list):
        return r",\quad ".join(map(latex, value))
    return latex_text(value) if isinstance(value, str) else _Latex().doprint(value)


def _row(label: str, symbol: str, macro: str, derive: Callable[[], Any]) -> list[Row]:
    """No row for what the family does not have; a remark for what is too much to show."""
    try:
        value = within(_SECONDS, derive)
    except Unsupported, NoClosedForm:
        return []
    if value is None:
        value = "(slow to derive)"
    elif size(value := sp.sympify(value)) > _TOO_LONG:
        value = "(too long to show)"
    return [Row(label, symbol, macro, value)]


def _derived(family: "Family") -> Iterator[Row]:
    first = list(family.parameters)
    second = [
        symbol_like(x, f"{x}'", **({"positive": True} if x.is_positive else {})) for x in first
    ]

    def blocks(values: tuple[Any, ...]) -> Any:
        return values[0] if len(values) == 1 else sp.Tuple(*values)

    yield from _row("natural", "θ", r"\theta", lambda: blocks(family.natural))
    yield from _row("expectation", "η", r"\eta", lambda: blocks(family.expectation))
    yield from _row("cumulant", "F", "F", lambda: family.cumulant)
    yield from _row("negentropy", "F*", "F^*", lambda: family.negentropy)
    yield from _row("divergence", "KL", r"\mathrm{KL}", lambda: family.kl(first, second))
    if not all(isinstance(x, sp.Symbol) for x in first):
        yield from _row("metric", "g(u, v)", "g(u, v)", family.inner)
        return
    yield from (metric := _row("metric", "g", "g", family.metric))
    if len(first) <= 2 and any(not isinstance(x.value, str) and size(x.value) < 90 for x in metric):
        for k, x in enumerate(first):
            symbols = lambda k=k: sp.Matrix(family.christoffel().tolist()[k])  # noqa: E731
            yield from _row("Christoffel", f"Γ^{x}", rf"\Gamma^{latex(x)}", symbols)
        yield from _row("scalar curvature", "R", "R", family.scalar_curvature)


def _abbreviated(rows: list[Row]) -> list[Row]:
    """Name the large parts that long formulas repeat."""
    formulas = {k: x.value for k, x in enumerate(rows) if isinstance(x.value, sp.Basic)}
    long = {k: x for k, x in formulas.items() if size(x) > _LONG}
    taken = {x.name for value in formulas.values() for x in value.atoms(sp.Symbol, sp.MatrixSymbol)}
    sums = (x for value in long.values() for x in value.atoms(sp.Sum, sp.Product, sp.Integral))
    indices, notes = {index for x in sums for index in x.variables}, list[Row]()
    for letter in (x for x in "ABCDEGHJ" if x not in taken):
        parts = [
            x
            for value in long.values()
            for x in sp.preorder_traversal(value)
            if isinstance(x, sp.Function | sp.Add | sp.Pow) and not x.is_Matrix and 7 < size(x) < 60
            if not (x.is_Pow and x.exp.is_negative)
            if not x.free_symbols & indices
        ]
        savings = {x: (parts.count(x) - 1) * size(x) for x in dict.fromkeys(parts)}
        best = max(savings, key=savings.__getitem__, default=None)
        if best is None or savings[best] < 25:
            break
        long = {k: x.xreplace({best: sp.Symbol(letter)}) for k, x in long.items()}
        notes.append(Row("" if notes else "where", letter, letter, best))
    return [row._replace(value=long.get(k, row.value)) for k, row in enumerate(rows)] + notes


def formulas(family: "Family") -> list[Row]:
    """What is worth showing. The primed parameters of KL are its second point."""
    own = [r for x in (*family.parameters, *family.constants) for r in assumed(x)]
    given = {
        "parameters": family.parameters,
        "constants": family.constants,
        "domain": (*own, *family.declaration.domain),
    }
    rows = [Row(label, "", "", list(values)) for label, values in given.items() if values]
    return _abbreviated([*rows, *_derived(family)])


def wrapped(head: str, body: str) -> str:
    """`body` after `head`, in lines that fit a terminal."""
    width = max(_WIDTH - len(head), 40)
    lines = textwrap.wrap(body, width, break_long_words=False, break_on_hyphens=False)
    return head + ("\n" + " " * len(head)).join(lines)


def as_text(family: "Family") -> str:
    rows = formulas(family)
    labels, symbols = (max(len(text(row[k])) for row in rows) for k in (0, 1))
    lines = [text(family.name)]
    for label, symbol, _, value in rows:
        head = f"  {label:{labels}}  {text(symbol):>{symbols}} {'=' if symbol else ' '} "
        lines.append(wrapped(head, text(value)))
    return "\n".join(lines)


def as_latex(family: "Family") -> str:
    lines = [latex_text(family.name) + " & &"]
    for label, _, macro, value in formulas(family):
        equation = rf"{macro} = & \displaystyle " if macro else "& "
        lines.append(f"{latex_text(label)} & {equation}{latex(value)}")
    return "\\begin{array}{lrl}\n" + " \\\\[0.6em]\n".join(lines) + "\n\\end{array}"
