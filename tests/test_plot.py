"""What is drawn, read back from the axes and checked against textbook formulas."""

import functools
import subprocess
import sys

import numpy as np
import pytest
import sympy as sp
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

import symgeo as sg
from symgeo import plot

P, Q = np.array([-1.0, 0.6]), np.array([2.0, 1.2])
SYSTEMS = ["parameters", "natural", "expectation"]
CORNERS = np.array([[0, 0], [1, 0], [0.5, 0.75**0.5]])
load = functools.cache(sg.load)
SIMPLEX = sg.hilbert.Simplex()


@pytest.fixture
def ax():
    return Figure(figsize=(4, 3), dpi=60).subplots()


def curves(ax):
    found = [line.get_xydata() for line in ax.lines if line.get_linestyle() != "None"]
    return [xy[np.isfinite(xy).all(axis=1)] for xy in found]


def as_normal(xy, coordinates):
    x, y = np.transpose(xy)
    if coordinates == "natural":
        return np.array([-x / (2 * y), (-2 * y) ** -0.5])
    return np.array([x, y if coordinates == "parameters" else np.sqrt(y - x**2)])


def kl(p, q):
    return np.log(q[1] / p[1]) + (p[1] ** 2 + (p[0] - q[0]) ** 2) / (2 * q[1] ** 2) - 0.5


def rao(p, q):
    chord = np.sqrt((p[0] - q[0]) ** 2 / 2 + (p[1] - q[1]) ** 2)
    return 8**0.5 * np.arcsinh(chord / (2 * np.sqrt(p[1] * q[1])))


def barycentric(xy):
    return np.linalg.solve(
        np.vstack([CORNERS.T, np.ones(3)]), np.vstack([xy.T, np.ones(len(xy))])
    ).T


def colour_at(ax, xy):
    canvas = FigureCanvasAgg(ax.figure)
    canvas.draw()
    x, y = ax.transData.transform(xy).astype(int)
    return np.asarray(canvas.buffer_rgba())[-1 - y, x, :3].tolist()


@pytest.mark.parametrize("coordinates", SYSTEMS)
def test_geodesics(ax, coordinates):
    assert plot.geodesics(load("normal"), P, Q, coordinates=coordinates, ax=ax) is ax
    e, shortest, m = (as_normal(xy, coordinates) for xy in curves(ax))
    assert rao(P, shortest) + rao(shortest, Q) == pytest.approx(rao(P, Q))
    for x, y in [(e[0] / e[1] ** 2, e[1] ** -2), (m[0], m[0] ** 2 + m[1] ** 2)]:
        assert (x - x[0]) * (y[-1] - y[0]) == pytest.approx((y - y[0]) * (x[-1] - x[0]))
    assert pytest.approx(np.array([P, Q])) == e[:, [0, -1]].T
    assert len(ax.get_legend().get_texts()) == 3


def test_a_curve_that_hurries_is_still_smooth(ax):
    (xy,) = curves(plot.geodesics(load("normal"), [0, 0.1], [5, 3], 1, ax=ax))
    assert (abs(np.diff(xy, axis=0)) < 0.02 * np.ptp(xy, axis=0)).all()


def test_fans(ax):
    rays = curves(plot.fan(load("normal"), P, 1.5, count=5, ax=ax))
    assert [rao(P, ray[-1]) for ray in rays] == pytest.approx([1.5] * 5)
    plot.fan(load("normal"), P, 1.5, alpha=1, count=8, ax=ax)
    assert max(ray[:, 1].max() for ray in curves(ax)) > ax.get_ylim()[1]  # It goes to infinity.
    assert ax.get_ylim()[1] < 10


@pytest.mark.parametrize("coordinates", SYSTEMS)
@pytest.mark.parametrize("side", ["left", "right"])
def test_balls(ax, coordinates, side):
    plot.balls(load("normal"), [P, Q], 0.2, side=side, coordinates=coordinates, ax=ax)
    for centre, xy in zip([P, Q], curves(ax), strict=True):
        x = as_normal(xy, coordinates)
        assert (kl(centre, x) if side == "left" else kl(x, centre)) == pytest.approx(0.2)
        assert xy[0] == pytest.approx(xy[-1])


@pytest.mark.parametrize(
    ("measure", "side", "oracle"),
    [("kl", "right", kl), ("kl", "left", lambda x, c: kl(c, x)), ("fisher_rao", "right", rao)],
)
def test_bisectors_and_cells(ax, measure, side, oracle):
    view = (-2, 3), (0.4, 2.5)
    (xy,) = curves(plot.bisector(load("normal"), P, Q, measure, side, limits=view, ax=ax))
    assert oracle(xy.T, P) == pytest.approx(oracle(xy.T, Q), rel=0.01)
    assert np.ptp(xy[:, 1]) > 0.5
    sites = np.array([P, Q, [0, 2], [1, 0.5]])
    cells = plot.voronoi(load("normal"), sites, measure, side, ax=ax).patches[-4:]
    x = np.random.default_rng(0).uniform(*np.transpose(view), (300, 2))
    owners = np.argmin([oracle(x.T, site) for site in sites], axis=0)
    for i, cell in enumerate(cells):
        assert (cell.get_path().contains_points(x) != (owners == i)).sum() <= 1


def test_a_tiny_cell_is_found(ax):
    sites = [[0.03, 1.01], [0.05, 1.01], [0.01, 1.01], [0.03, 1.03], [0.03, 0.99]]
    plot.voronoi(load("normal"), sites, limits=((-2, 2), (0.1, 3)), ax=ax)
    assert ax.patches[-5].get_path().contains_point(sites[0])


@pytest.mark.parametrize("coordinates", SYSTEMS)
def test_the_chernoff_point_is_on_both_curves(ax, coordinates):
    plot.chernoff(load("normal"), P, Q, coordinates=coordinates, ax=ax)
    star, size = ax.lines[-1].get_xydata()[0], np.ptp([ax.get_xlim(), ax.get_ylim()], axis=1)
    point = as_normal(star, coordinates)
    assert kl(point, P) == pytest.approx(kl(point, Q))
    assert [abs((xy - star) / size).max(axis=1).min() < 0.01 for xy in curves(ax)] == [True, True]


@pytest.mark.parametrize("coordinates", SYSTEMS)
def test_the_ellipses_of_the_metric(ax, coordinates):
    plot.metric(load("normal"), [P, Q], 1e-4, coordinates=coordinates, ax=ax)
    for centre, path in zip([P, Q], ax.collections[0].get_paths(), strict=True):
        assert rao(as_normal(path.vertices, coordinates), centre) == pytest.approx(1e-4, rel=1e-3)


def test_a_users_metric_with_dollars_in_its_names(ax):
    x, y = sp.symbols(r"$\nothing$ cost_$^$", real=True)
    surface = sg.from_metric("bump", sp.diag(1, (1 + x**2) ** 2), parameters=[x, y]).compile()
    plot.metric(surface, ax=plot.curvature(surface, limits=((0, 2), (0, 1)), ax=ax))
    FigureCanvasAgg(ax.figure).draw()  # As mathtext, neither name would parse.
    assert (ax.get_xlabel(), ax.get_ylabel()) == (x.name, y.name)
    values = np.asarray(ax.images[0].get_array())
    at = 2 * (np.arange(len(values)) + 0.5) / len(values)
    assert values == pytest.approx(np.tile(-4 / (1 + at**2), (len(at), 1)))
    with pytest.raises(sg.Unsupported, match="only a metric"):
        plot.metric(surface, coordinates="natural")


def test_constant_curvature_and_the_outside(ax):
    plot.curvature(load("normal"), coordinates="expectation", limits=((-2, 2), (0, 4)), ax=ax)
    assert ax.images[0].get_clim() == (-2, 0)
    assert colour_at(ax, (1.7, 0.5)) == [235] * 3 != colour_at(ax, (0, 2))
    ax.set_xlim(-9, 9)
    assert colour_at(ax, (6, 3)) == [235] * 3


def test_hexagons(ax):
    centre = np.array([0.5, 0.3, 0.2])
    (xy,) = curves(plot.simplex(centre, 0.7, names=["$a", "b$", "$^$"], ax=ax))
    assert np.ptp(np.log(barycentric(xy) / centre), axis=1) == pytest.approx(0.7)
    steps = np.diff(xy, axis=0)
    headings = np.angle(steps[np.hypot(*steps.T) > 1e-9] @ [1, 1j]).round(4)
    assert (headings != np.roll(headings, 1)).sum() == 6
    FigureCanvasAgg(ax.figure).draw()
    assert [text.get_text() for text in ax.texts] == ["$a", "b$", "$^$"]


def test_a_region_of_ties_has_a_clean_edge(ax):
    p, q = np.array([[0.2, 0.2, 0.6], [0.4, 0.4, 0.2]])
    (xy,) = curves(plot.bisector(SIMPLEX, p, q, ax=ax))
    x = barycentric(xy)
    x = x[x.min(axis=1) > 0.05]
    assert np.ptp(np.log(x / p), axis=1) == pytest.approx(np.ptp(np.log(x / q), axis=1), abs=0.05)
    assert 100 < len(xy) < 3000


def test_other_layouts(ax):
    p = np.array([0.5, 0.3, 0.2])
    counts = load("multinomial", trials=5)
    plot.points(counts, p, coordinates="expectation", ax=ax)
    assert ax.collections[0].get_offsets().data[0] == pytest.approx(p @ CORNERS)
    assert (
        len(
            plot.metric(counts, count=4, coordinates="expectation", ax=ax)
            .collections[1]
            .get_paths()
        )
        == 10
    )
    ax.clear()
    plot.points(SIMPLEX, p, coordinates="natural", ax=ax)
    contrasts = np.log([0.3 / 0.5, 0.2**2 / 0.15]) / np.sqrt([2, 6])
    assert ax.collections[0].get_offsets().data[0] == pytest.approx(contrasts)


def test_an_angle_wraps(ax):
    plot.geodesics(load("von_mises"), [2.6, 2], [-2.5, 3], 1, ax=ax)
    assert np.nanmax(abs(np.diff(ax.lines[0].get_xdata()))) < 0.2
    assert np.isnan(ax.lines[0].get_xdata()).sum() == 1


def test_bivariate_normals(ax):
    p, q = ([0, 0], np.diag([1, 0.1])), ([4, 2], np.array([[0.5, 0.2], [0.2, 1]]))
    middle = curves(plot.normals(p, q, "m", count=1, deviations=2, ax=ax))[0] - [2, 1]
    cov = (p[1] + q[1]) / 2 + np.outer([2, 1], [2, 1])
    assert np.sum(middle @ np.linalg.inv(cov) * middle, axis=1) == pytest.approx(4)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda m: plot.geodesics(m, P, [0, -1]), sg.DomainError, "q.*std must be > 0"),
        (lambda m: plot.geodesics(m, [P, P], Q), sg.DomainError, "single point"),
        (lambda m: plot.fan(m, [np.nan, 1]), sg.DomainError, "NaN"),
        (lambda m: plot.fan(m, P, count=0), ValueError, "count"),
        (lambda m: plot.balls(m, P, -1), sg.DomainError, "radius"),
        (lambda m: plot.bisector(m, P, P), sg.DomainError, "same point"),
        (lambda m: plot.voronoi(m, [P, Q], "rao"), ValueError, "measure must be"),
        (lambda m: plot.metric(m, coordinates="theta"), ValueError, "coordinates must be"),
        (lambda m: plot.metric(m, limits=(0, 1)), ValueError, "limits"),
        (lambda m: plot.metric("normal"), TypeError, "Manifold"),
        (lambda m: plot.metric(load("poisson")), sg.Unsupported, "two dimensions"),
        (lambda m: plot.simplex([0.25] * 4), sg.DomainError, "two dimensions"),
        (lambda m: plot.curvature(SIMPLEX), sg.Unsupported, "no metric tensor"),
        (lambda m: plot.balls(SIMPLEX, [0.5, 0.3, 0.2], 1, "kl"), sg.Unsupported, "measure"),
        (lambda m: plot.normals(([0], [[1]]), ([0], [[1]])), sg.DomainError, "bivariate"),
    ],
)
def test_bad_input(call, error, message):
    with pytest.raises(error, match=message):
        call(load("normal"))


def test_one_system_of_coordinates_to_a_plot(ax):
    plot.points(load("normal"), P, coordinates="natural", ax=ax)
    with pytest.raises(ValueError, match="show natural coordinates"):
        plot.points(load("normal"), Q, ax=ax)


def test_a_missing_extra():
    code = "import sys; sys.modules['matplotlib'] = None; import symgeo; symgeo.plot"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert 'pip install ".[plot]"' in done.stderr
