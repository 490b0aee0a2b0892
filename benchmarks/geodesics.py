"""Geodesics and Fisher–Rao distances."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import sympy as sp
from timing import Row, alone, covariances, jax, jitted, race, rows, scalars

import symgeo as sg

N = 2000


def diffrax_exp(cumulant, p, v):
    """θ̈ = −½ (∇²F)⁻¹ ∇³F(θ̇, θ̇), by Dopri8."""
    import diffrax

    jnp, gradient = jax().numpy, jax().grad(cumulant)

    def field(t, state, args):
        x, w = state

        def bend(x):
            return jax().jvp(gradient, (x,), (w,))[1]

        ((a, b), (c, d)), third = jax().jacfwd(gradient)(x), jax().jvp(bend, (x,), (w,))[1]
        return w, -jnp.array([[d, -b], [-c, a]]) @ third / (2 * (a * d - b * c))

    def solve(x, w):
        control = diffrax.PIDController(rtol=1e-9, atol=1e-9)
        term, method = diffrax.ODETerm(field), diffrax.Dopri8()
        return diffrax.diffeqsolve(
            term, method, 0, 1, None, (x, w), stepsize_controller=control
        ).ys[0][0]

    return jitted(jax().vmap(solve), p, v)


def heyoka_exp(family, p, v, threads=2):
    """Taylor's method in batch mode, with an integrator for each thread."""
    import copy
    from concurrent.futures import ThreadPoolExecutor

    import heyoka as hy

    xs, ws, symbols = family.parameters, sp.symbols("va vb", real=True), family.christoffel()
    pull = [
        -sum(symbols[k, i, j] * ws[i] * ws[j] for i in range(2) for j in range(2)) for k in range(2)
    ]
    system = [
        tuple(map(hy.from_sympy, pair)) for pair in zip((*xs, *ws), (*ws, *pull), strict=True)
    ]
    width = hy.recommended_simd_size()
    first = hy.taylor_adaptive_batch(system, np.zeros((4, width)), tol=1e-9)
    solvers, pool = [copy.deepcopy(first) for _ in range(threads)], ThreadPoolExecutor(threads)
    states = np.hstack([p, v]).reshape(-1, width, 4).transpose(0, 2, 1).copy()

    def work(solver, batches):
        ends = np.empty((len(batches), 2, width))
        for end, state in zip(ends, batches, strict=True):
            solver.set_time(0.0)
            solver.state[:] = state
            solver.propagate_until(1.0)
            end[:] = solver.state[:2]
        return ends

    def run(mapper):
        ends = np.concatenate(list(mapper(work, solvers, np.array_split(states, threads))))
        return ends.transpose(0, 2, 1).reshape(-1, 2)

    return min((lambda: run(map), lambda: run(pool.map)), key=alone)


@rows
def exp_of_beta():
    beta, (p, q) = sg.load("beta"), scalars(N)
    v, lgamma = beta.log(p, q), jax().scipy.special.gammaln
    theirs = diffrax_exp(lambda x: lgamma(x[0]) + lgamma(x[1]) - lgamma(x[0] + x[1]), p, v)
    yield race(
        "`beta.exp`, 2,000 geodesics", "diffrax", lambda: beta.exp(p, v), theirs, N, 100, 1e-5
    )


@rows
def exp_of_a_users_family():
    def cumulant(a, b, maths):
        return maths.log(1 + maths.exp(a) + maths.exp(b) + 3 * maths.exp(a + b))

    a, b = sp.symbols("a b", real=True)
    family = sg.exponential_family("pair", parameters=[a, b], cumulant=cumulant(a, b, sp))
    m, rng = family.compile(), np.random.default_rng(0)
    p, q = rng.uniform(-1.5, 1.5, (2, N, 2))
    v, work = m.log(p, q), "`exp` of log(1 + eᵃ + eᵇ + 3eᵃ⁺ᵇ)"
    theirs = diffrax_exp(lambda x: cumulant(*x, jax().numpy), p, v)
    yield race(work, "diffrax", lambda: m.exp(p, v), theirs, N, 4, 1e-4)
    yield race(
        work, "heyoka, batch mode", lambda: m.exp(p, v), heyoka_exp(family, p, v), N, 2, 1e-4
    )


def against_numpy1(work, peer, ours, p, q, target, rtol):
    """`p` and `q` are the first few pairs, flat, since the peer takes up to seconds for each."""
    if "NUMPY1_PYTHON" not in os.environ:
        raise ModuleNotFoundError(name=peer)
    job = json.dumps({"peer": peer, "p": p.tolist(), "q": q.tolist()})
    command = [os.environ["NUMPY1_PYTHON"], Path(__file__).with_name("numpy1_peers.py")]
    output = subprocess.run(command, input=job, text=True, capture_output=True, check=True).stdout
    values, seconds = json.loads(output.splitlines()[-1])
    got = ours()
    assert np.median(np.abs(values / got[: len(p)] - 1)) < rtol, (values, got[: len(p)])
    return Row(work, peer, alone(ours, len(got)), seconds, target)


@rows
def distance_of_beta_and_dirichlet():
    for name, n, few in (("beta", 2, 20), ("dirichlet", 10, 4)):
        m, (p, q) = sg.load(name), scalars(N, n)
        work = f"`{name}.fisher_rao`, 2,000 pairs" + ", n = 10" * (n == 10)
        ours = lambda m=m, p=p, q=q: m.fisher_rao(p, q)  # noqa: E731
        yield against_numpy1(work, "geomstats", ours, p[:few], q[:few], 5000, 1e-2)


@rows
def distance_of_normals():
    mvn, means = sg.load("mvn"), np.random.default_rng(1).normal(size=(2, N, 2))
    p, q = zip(means, covariances(N, 2), strict=True)
    flat = [np.hstack([mean[:6], cov[:6].reshape(6, 4)]) for mean, cov in (p, q)]
    # The peer's curve is not the geodesic, so it is a few per cent too long.
    yield against_numpy1(
        "`mvn.fisher_rao`, d = 2", "pyBregMan", lambda: mvn.fisher_rao(p, q), *flat, 20000, 0.1
    )


@rows
def distance_of_covariances():
    from pyriemann.geometry.distance import distance_riemann

    m = sg.load("centered_mvn")
    for d, count, target in ((3, 10**5, 10), (8, 20000, 3), (32, 2000, 2)):
        p, q = covariances(count, d)
        yield race(
            f"`centered_mvn.fisher_rao`, d = {d}", "pyRiemann", lambda p=p, q=q: m.fisher_rao(p, q),
            lambda p=p, q=q: distance_riemann(p, q) / np.sqrt(2), count, target,
        )  # fmt: skip
