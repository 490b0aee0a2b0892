"""Outlines of balls, bisectors and Voronoi cells in two dimensions."""

import numpy as np
import pytest
from hilbert_spaces import covariances, drawn, pick
from numpy.testing import assert_allclose, assert_array_equal

import symgeo as sg

h, rng = sg.hilbert, np.random.default_rng(0)
numbers = rng.uniform(-0.7, 0.7, (5, 2))
PLANES = {
    "simplex": lambda: (h.Simplex(), np.random.default_rng(1).dirichlet(np.ones(3), 5)),
    "orthant": lambda: (h.Orthant(), np.random.default_rng(2).lognormal(size=(5, 3))),
    "polytope": lambda: drawn("polytope", 1, 5),
    "parabola": lambda: drawn("quadratic", 1, 5),
    "disk": lambda: (h.Ellipsoid([0, 0], np.eye(2)), numbers),
    "siegel": lambda: (h.SiegelDisk(), (numbers @ [1, 1j])[:, None, None]),
    "cone": lambda: (h.SPDCone(), covariances(np.random.default_rng(3), 5, 2)),
    "normals": lambda: (h.Gaussians(), (numbers[:, :1], 1 + numbers[:, 1:, None])),
}


@pytest.mark.parametrize("name", PLANES)
def test_outlines_bisectors_and_cells(name):
    space, sites = PLANES[name]()
    p, q = pick(sites, 0), pick(sites, 1)
    assert_allclose(space.distance(p, space.ball_boundary(p, 2)), 2, rtol=1e-10)
    curve = space.bisector(p, q, 40)
    lengths = space.distance(p, curve)
    assert len(lengths) > 2
    assert_allclose(lengths, space.distance(q, curve), rtol=1e-9)
    cell = space.voronoi_cell(sites, 0, 40)
    distances = space.pairwise(cell, sites)
    reached = distances[:, 0] < 19
    assert reached.any()
    assert_allclose(distances[reached, 0], distances[reached, 1:].min(axis=1), rtol=1e-9)
    assert_array_equal(space.voronoi(space.geodesic(p, cell, 0.7), sites), 0)
    assert_array_equal(space.contains(space.cell_boundary(sites, 0, 40)), reached)


def test_a_bisector_of_the_disk_is_a_chord_in_order():
    disk = h.Ellipsoid([0, 0], np.eye(2))
    for p in ([-0.5, 0], [0.5, 0]):
        across, along = disk.bisector(p, np.negative(p)).T
        assert_allclose(across, 0, atol=1e-9)
        assert abs(np.sign(np.diff(along)).sum()) == len(along) - 1
        assert np.ptp(along) > 1.9


def test_a_ball_of_the_simplex_is_a_hexagon():
    simplex, center = h.Simplex(), np.array([1e-14, 1e-9, 1 - 1e-9])
    steps = np.log(simplex.ball_boundary(center, 3) / center)
    corners = np.round((steps - steps.min(axis=1, keepdims=True)) / 3, 9)
    assert len(corners) == 7 and len(np.unique(corners, axis=0)) == 6
    assert np.isin(corners, [0, 1]).all()
    assert_array_equal(abs(np.diff(corners, axis=0)).sum(axis=1), 1)


def test_cells_with_nothing_to_trace():
    simplex, site = h.Simplex(), [0.2, 0.3, 0.5]
    assert np.isnan(simplex.cell_boundary([site], 0, 8)).all()
    with pytest.raises(sg.DomainError, match="distance 0"):
        simplex.bisector(site, site)
    with pytest.raises(sg.DomainError, match="give directions"):
        simplex.ball_boundary([0.25] * 4, 1)
    with pytest.raises(sg.DomainError, match="index"):
        simplex.cell_boundary([site], 1)


def test_cells_of_larger_matrices_stay_in_doubles(monkeypatch):
    monkeypatch.setattr("symgeo.geometry.precision._solve_exactly", None)
    cone, matrices = h.SPDCone(), covariances(np.random.default_rng(4), 16, 6)
    sites, rays = matrices[:4], matrices[4:] - matrices[0]
    edge = cone.cell_boundary(sites, 0, rays)
    found = cone.contains(edge)
    distances = cone.pairwise(edge[found], sites)
    assert found.any()
    assert_allclose(distances[:, 0], distances[:, 1:].min(axis=1), rtol=1e-9)
    assert not cone.voronoi(cone.ball_boundary(sites[0], 8, rays[~found]), sites).any()
