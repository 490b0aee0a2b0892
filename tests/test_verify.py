"""`verify` passes what is right, and each of its checks fails on a planted error."""

from dataclasses import replace

import pytest
import sympy as sp

import symgeo as sg
from symgeo import cli
from symgeo.graph import ops
from symgeo.graph.node import substitute
from symgeo.manifold.manifold import Manifold
from symgeo.symbolic import read
from symgeo.verify import report
from symgeo.verify.subject import Subject

mean, x = sp.symbols("mean x", real=True)
std, rate, shape, t = sp.symbols("std rate shape t", positive=True)
SMALL = sp.Rational(1, 10**9)


def normal(**changes):
    options = {
        "parameters": [mean, std],
        "natural": [mean / std**2, -1 / (2 * std**2)],
        "cumulant": mean**2 / (2 * std**2) + sp.log(std) + sp.log(2 * sp.pi) / 2,
        "variable": x,
        "statistic": [x, x**2],
    }
    return sg.exponential_family("normal", **options | changes)


def fresh(name):
    return sg.Family(sg.spec(name).declaration)


def finding(family, name):
    return report._finding(name, Subject(family, {}))


def failed(family):
    return {x.name for x in family.verify().failures}


@pytest.mark.parametrize("name", sg.names())
def test_every_shipped_spec_passes(name):
    family = sg.spec(name)
    result, own = family.verify(), family.declaration
    assert result, result
    may_skip = {"isometry"} if not own.isometry else set()
    may_skip |= {"mass", "score covariance"} if own.variable is None else set()
    may_skip |= {"Legendre duality", "flatness"} if own.kind == "density" else set()
    assert {x.name for x in result if x.status == "skipped"} <= may_skip, result
    assert "; not" not in result["kernels"].detail


def test_the_report_says_what_was_proved_sampled_and_skipped():
    result = sg.spec("gamma").verify()
    assert result["Legendre duality"].status == result["flatness"].status == "proved"
    assert result["mass"].status == result["kernels"].status == "sampled"
    assert result["isometry"][1:] == ("skipped", "none is declared, and none was found")


def test_a_potential_that_is_not_convex_far_out():
    family = sg.bregman_family("bent", parameters=[x], generator=x**2 - x**4 / 10**4)
    result = family.verify()
    assert not result
    assert result["convexity"].status == "failed"
    assert "x=" in result["convexity"].detail


def test_a_wrong_normaliser():
    assert failed(normal(carrier=SMALL)) == {"mass"}


@pytest.mark.parametrize(
    ("variable", "statistic"),
    [(x, x), (x, sp.sqrt(x)), (sp.Symbol("k", integer=True, nonnegative=True), sp.S.One)],
)
def test_a_density_with_no_mass_at_all(variable, statistic):
    family = sg.exponential_family(
        "improper", parameters=[rate], natural=[-rate], cumulant=-sp.log(rate),
        variable=variable, statistic=[statistic],
    )  # fmt: skip
    assert finding(family, "mass").status == "failed"


def test_a_wrong_statistic():
    assert (
        finding(normal(statistic=[x * (1 + SMALL * 10), x**2]), "score covariance").status
        == "failed"
    )


@pytest.mark.parametrize("name", ["dirichlet", "multinomial", "von_mises_fisher", "wishart"])
def test_a_wrong_normaliser_of_a_vector_or_matrix_family(name):
    own = sg.spec(name).declaration
    family = sg.Family(replace(own, carrier=(own.carrier or 0) + SMALL))
    assert finding(family, "mass").status == "failed"


def test_a_false_isometry():
    half_plane = sg.models.HyperbolicPlane
    assert normal(isometry=half_plane(mean, sp.sqrt(2) * std, sp.sqrt(2))).verify()
    wrong = normal(isometry=half_plane(mean * (1 + SMALL), sp.sqrt(2) * std, sp.sqrt(2)))
    assert wrong.verify()["isometry"].status == "failed"


@pytest.mark.parametrize("name", ["gamma", "dirichlet"])
def test_wrong_dual_coordinates(name):
    family = fresh(name)
    known = family._compiler.geometry.coordinates
    known["expectation"] = tuple(y * (1 + 1e-9) for y in known["expectation"])
    assert finding(family, "Legendre duality").status == "failed"


def test_a_wrong_negentropy():
    family = fresh("gamma")
    family._compiler.geometry.potentials["expectation"] += 1e-9
    assert "F + F*" in finding(family, "Legendre duality").detail
    assert finding(family, "Legendre duality").status == "failed"


@pytest.mark.parametrize("name", ["normal", "centered_mvn"])
def test_a_wrong_connection(name):
    family = fresh(name)
    geometry = family._compiler.geometry
    geometry.connection = tuple(y * (1 + 1e-9) for y in geometry.connection)
    assert finding(family, "dual connections").status == "failed"


def test_connections_that_are_dual_but_not_flat():
    family = fresh("normal")
    geometry = family._compiler.geometry
    geometry.connection = substitute(geometry.connection, {geometry.weight: geometry.weight / 2})
    assert finding(family, "dual connections").status == "proved"
    assert finding(family, "flatness").status == "failed"


def test_a_wrong_cubic_tensor_of_a_density():
    family = fresh("gumbel")
    geometry = family._compiler.geometry
    geometry.cubic = tuple(y * 1.0001 for y in geometry.cubic)
    assert "third moment" in finding(family, "score covariance").detail


@pytest.mark.parametrize(
    "method", ["kl", "inner", "to_natural", "to_expectation", "fisher_rao", "log_density"]
)
def test_a_wrong_kernel(method, monkeypatch):
    right = getattr(Manifold, method)
    monkeypatch.setattr(Manifold, method, lambda *xs, **more: right(*xs, **more) * (1 + 1e-9))
    result = finding(sg.spec("normal"), "kernels")
    assert result.status == "failed"
    assert result.detail.startswith(method)


def test_the_oracle_does_not_share_the_compilers_reading(monkeypatch):
    monkeypatch.setitem(read._FUNCTIONS, "loggamma", lambda y: ops.lgamma(y) * (1 + 1e-8))
    assert {"kernels", "Legendre duality"} <= failed(fresh("gamma"))


def others():
    weight = sp.Symbol("weight", positive=True)
    bumps = [sp.exp(-((x - k) ** 2) / 2) / sp.sqrt(2 * sp.pi) for k in (0, 3)]
    lomax = shape * rate * (1 + rate * t) ** (-shape - 1)
    return {
        "metric": lambda: sg.from_metric("warped", sp.diag(1 + x**2 * t, t), parameters=[x, t]),
        "mixture": lambda: sg.mixture_family(
            "bumps", parameters=[weight], components=bumps, variable=x
        ),
        "density": lambda: sg.from_density("lomax", lomax, t, parameters=[shape, rate]),
        "flat product": lambda: sg.product(sg.spec("poisson"), sg.spec("exponential")),
        "product": lambda: sg.product(sg.spec("poisson"), sg.spec("cauchy")),
        "other chart": lambda: sg.exponential_family(
            "three", parameters=[mean, x], cumulant=sp.log(1 + sp.exp(mean) + sp.exp(x))
        ).in_expectation(),
    }


@pytest.mark.parametrize("kind", others())
def test_other_kinds_of_family(kind):
    result = others()[kind]().verify()
    assert result, result
    assert "skipped" not in (result["kernels"].status, result["dual connections"].status), result


def test_constants():
    assert sg.spec("student_t").verify(df=3)
    with pytest.raises((TypeError, ValueError), match="tries"):
        sg.spec("binomial").verify(tries=3)
    with pytest.raises(sg.DomainError, match="trials"):
        sg.spec("binomial").verify(trials=-3)


def test_command(tmp_path, capsys):
    spec = tmp_path / "wrong.py"
    spec.write_text(
        "import sympy as sp, symgeo as sg\n"
        "rate, x = sp.symbols('rate x', positive=True)\n"
        "family = sg.exponential_family('wrong', parameters=[rate], natural=[-rate],\n"
        "    cumulant=-2 * sp.log(rate), variable=x, statistic=[x])\n"
    )
    assert cli.main(["verify", "poisson"]) == 0
    assert cli.main(["verify", str(spec), "poisson"]) == 1
    output = capsys.readouterr().out
    assert "FAILS" in output and output.count("poisson: passes") == 2
