"""The peers that need NumPy 1. Reads a job as JSON, and prints its values and seconds a pair."""

import json
import sys
import time

import numpy as np


def geomstats(p):
    from geomstats.information_geometry.beta import BetaDistributions
    from geomstats.information_geometry.dirichlet import DirichletDistributions

    space = BetaDistributions() if len(p) == 2 else DirichletDistributions(len(p))
    return space.metric.dist


def pybregman(p):
    from bregman.application.distribution.exponential_family import gaussian
    from bregman.base import LAMBDA_COORDS, Point

    distance = gaussian.GaussianFisherRaoDistance(gaussian.GaussianManifold(2))
    return lambda p, q: distance(Point(LAMBDA_COORDS, p), Point(LAMBDA_COORDS, q), eps=1e-5)


job = json.load(sys.stdin)
ps, qs = np.array(job["p"]), np.array(job["q"])
measure = {"geomstats": geomstats, "pyBregMan": pybregman}[job["peer"]](ps[0])
measure(ps[0], ps[0] * 1.01)
start = time.perf_counter()
values = [float(np.real(measure(p, q))) for p, q in zip(ps, qs, strict=True)]
print(json.dumps([values, (time.perf_counter() - start) / len(ps)]))
