"""Estimators in scikit-learn's conventions, for any family or Hilbert space.

>>> from symgeo.learn import KMeans
>>> model = KMeans("gamma", 2, random_state=0).fit([[2, 1], [3, 1], [20, 1], [22, 1]])
>>> bool(model.predict([[2.5, 1]])[0] == model.labels_[0])
True
"""

from symgeo.extras import require

require("sklearn", "learn")

from symgeo.learn.classifiers import KNeighborsClassifier, NearestCentroid  # noqa: E402
from symgeo.learn.clustering import KCenter, KMeans  # noqa: E402
from symgeo.learn.inputs import flatten, unflatten  # noqa: E402
from symgeo.learn.mixture import Mixture  # noqa: E402
from symgeo.learn.tangent import TangentSpace  # noqa: E402

__all__ = [
    "KCenter",
    "KMeans",
    "KNeighborsClassifier",
    "Mixture",
    "NearestCentroid",
    "TangentSpace",
    "flatten",
    "unflatten",
]
