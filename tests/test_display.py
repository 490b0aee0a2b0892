"""Families, reports and derived formulas, as they are shown."""

import re
from html.parser import HTMLParser

import pytest
import sympy as sp

import symgeo as sg
from symgeo import display
from symgeo.symbolic.textbook import textbook
from symgeo.verify.report import Finding, Report

a, b = sp.symbols("a b", positive=True)
x, y = sp.symbols("x y", real=True)
ODD_NAMES = ["<b>rate</b>", "50% & $x$", r"\input{x}", "a_b_c^2", "two\nlines\x1b[31m", "}{"]


def odd_family(name):
    rate = sp.Symbol(name, positive=True)
    return sg.exponential_family(name, parameters=[rate], natural=[-rate], cumulant=-sp.log(rate))


def assert_well_formed(source):
    plain = re.sub(r"\\[\\{}$%&#_]", "", source)
    depth = 0
    for character in plain:
        depth += (character == "{") - (character == "}")
        assert depth >= 0
    assert depth == 0
    assert not set(plain) & set("$%#<>\x1b")
    assert plain.count(r"\left") == plain.count(r"\right")


def test_print_shows_the_formulas():
    lines = [" ".join(line.split()) for line in str(sg.spec("normal")).splitlines()]
    assert lines[0] == "normal"
    assert "domain std > 0" in lines
    assert "negentropy F* = -log(std) - log(2*pi)/2 - 1/2" in lines
    assert "metric g = [[1/std**2, 0], [0, 2/std**2]]" in lines
    assert "scalar curvature R = -1" in lines


@pytest.mark.parametrize("name", sg.names())
def test_every_shipped_family_shows(name):
    family = sg.spec(name)
    text, source = str(family), family._repr_latex_()
    assert "metric" in text
    assert max(map(len, text.splitlines())) <= 120
    assert source.startswith("$$") and source.endswith("$$")
    assert_well_formed(source[2:-2])


def test_abbreviations_stand_for_what_they_replace():
    family = sg.spec("truncated_normal")
    rows = display.formulas(family)
    start = [row.label for row in rows].index("where")
    (metric,) = (row.value for row in rows if row.label == "metric")
    for row in reversed(rows[start:]):
        metric = metric.subs(sp.Symbol(row.symbol), row.value)
    at = dict(zip((*family.parameters, *family.constants), (0.3, 1.2, -1, 2), strict=True))
    assert (metric - family.metric()).subs(at).evalf().norm() < 1e-12


@pytest.mark.parametrize("name", ODD_NAMES)
def test_names_stay_text(name):
    family = odd_family(name)
    source = family._repr_latex_()[2:-2]
    assert_well_formed(source)
    assert r"\input" not in source
    assert "\x1b" not in str(family)
    assert_well_formed(sg.check(family.parameters[0], 1)._repr_latex_()[1:-1])


def test_plain_names_are_typeset():
    names = sp.symbols(r"mu_1 sigma2 \lambda rate x'")
    expected = [r"{\mu_{1}}", r"{\sigma_{2}}", r"{\lambda}", r"{\mathrm{rate}}", "{x'}"]
    assert [display.latex(name) for name in names] == expected


@pytest.mark.parametrize("name", ODD_NAMES)
def test_a_report_is_a_table_of_text(name):
    report = Report(name, (Finding("mass", "failed", f"at {name}=1"),))
    tags, words = [], []
    parser = HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.append(tag), words.append
    parser.feed(report._repr_html_())
    assert set(tags) <= {"table", "caption", "tr", "th", "td", "span"}
    assert "".join(words) == f"{name}: FAILS (1 failed)massfailedat {name}=1"
    assert "\x1b" not in str(report)


@pytest.mark.parametrize(
    ("formula", "printed"),
    [
        (sp.log(2) + sp.log(sp.pi), "log(2*pi)"),
        (a * sp.log(sp.pi) / 2 - a * sp.log(2) / 2 + b, "a*log(pi/2)/2 + b"),
        (sp.log(a / sp.pi) / 2 - sp.log(2) / 2, "log(a/(2*pi))/2"),
        ((x**2 / 2 + y**2 / 2 - b**2 / 2) / b**2, "-1/2 + (x**2 + y**2)/(2*b**2)"),
        (-(1 - a) * sp.log(x), "(a - 1)*log(x)"),
        ((a * (a + b - 2) - b + 1) / (a - 1), "a + b - 1"),
        ((y - x) ** 2, "(x - y)**2"),
        (sp.log(x) + sp.log(y), "log(x) + log(y)"),
    ],
)
def test_textbook_forms(formula, printed):
    assert str(textbook(formula)) == printed
    assert sg.check(textbook(formula), formula, seconds=1)


def test_tidying_multiplies_out_nothing_large():
    product = sp.Mul(*(x + k * y + a**k for k in range(1, 40)))
    assert textbook(product) == product
