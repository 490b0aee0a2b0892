"""`Report`: what was checked of a family, how, and with what result."""

import html
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from symgeo import display, loading
from symgeo.errors import DeclarationError, NoClosedForm, Unsupported
from symgeo.verify import isometry, kernels, laws, probability
from symgeo.verify.subject import Failed, Subject

if TYPE_CHECKING:
    from symgeo.family import Family

_CHECKS: dict[str, Callable[[Subject], laws.Outcome]] = {
    "convexity": laws.convexity,
    "Legendre duality": laws.legendre,
    "score covariance": probability.score_covariance,
    "mass": probability.mass,
    "dual connections": laws.dual_connections,
    "flatness": laws.flatness,
    "isometry": isometry.isometry,
    "kernels": kernels.kernels,
}
_COLOURS = {"proved": "#2a9d55", "sampled": "#3a86c8", "skipped": "#888888", "failed": "#e0443e"}


class Finding(NamedTuple):
    name: str
    status: str  # "proved", "sampled", "skipped" or "failed"
    detail: str


@dataclass(frozen=True, repr=False)
class Report:
    """True when no check failed. It iterates over its findings, and `report[name]` gives one."""

    family: str
    findings: tuple[Finding, ...]

    @property
    def failures(self) -> tuple[Finding, ...]:
        return tuple(x for x in self.findings if x.status == "failed")

    def __bool__(self) -> bool:
        return not self.failures

    def __iter__(self) -> Iterator[Finding]:
        return iter(self.findings)

    def __getitem__(self, name: str) -> Finding:
        return {x.name: x for x in self.findings}[name]

    def _title(self) -> str:
        statuses = [x.status for x in self.findings]
        counts = ", ".join(f"{statuses.count(x)} {x}" for x in _COLOURS if x in statuses)
        return f"{self.family}: {'passes' if self else 'FAILS'} ({counts})"

    def __repr__(self) -> str:
        rows = [[*map(display.printable, finding)] for finding in self.findings]
        width = max(len(name) for name, _, _ in rows)
        lines = (display.wrapped(f"  {a:{width}}  {b:7}  ", detail) for a, b, detail in rows)
        return "\n".join([display.printable(self._title()), *lines])

    def _repr_html_(self) -> str:
        def element(tag: str, words: str, style: str = "") -> str:
            # MathJax finds no formula across a tag.
            safe = (
                html.escape(words).replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")
            )
            return f'<{tag} style="text-align: left; {style}">{safe}</{tag}>'

        rows = "".join(
            f"<tr>{element('th', name)}{element('td', status, f'color: {_COLOURS[status]}')}"
            f"{element('td', detail)}</tr>"
            for name, status, detail in self.findings
        )
        caption = element("caption", self._title(), "caption-side: top; font-weight: bold")
        return f"<table>{caption}{rows}</table>"


def _finding(name: str, subject: Subject) -> Finding:
    try:
        return Finding(name, *_CHECKS[name](subject))
    except (Failed, DeclarationError) as error:
        return Finding(name, "failed", str(error))
    except (Unsupported, NoClosedForm) as error:
        return Finding(name, "skipped", str(error))


def verify(family: "Family", constants: Mapping[str, float]) -> Report:
    """Constants that are not given are sampled."""
    own, kind = family.declaration, type(family)
    if constants:
        names = [str(x) for x in own.constants]
        loading.read_constants(own.name, names, dict.fromkeys(names, 1.0) | dict(constants))
    if infinite := tuple((name, x) for name, x in constants.items() if math.isinf(x)):
        finite = {name: x for name, x in constants.items() if math.isfinite(x)}
        return verify(kind(family._compiler._without(infinite).declaration), finite)
    subject = Subject(family, constants)
    findings = [_finding(name, subject) for name in _CHECKS]
    for k, part in enumerate(own.parts, 1):
        given = {str(x): constants[str(x)] for x in part.constants if str(x) in constants}
        report = verify(kind(part), given)
        findings += [x._replace(name=f"part {k}, {x.name}") for x in report]
    return Report(own.name, tuple(findings))
