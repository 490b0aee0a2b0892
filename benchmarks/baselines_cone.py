"""The baselines for positive-definite matrices, by eigendecompositions."""

import numpy as np
from baselines_sets import Plain


def _spectral(p, a, function):
    """L f(L⁻¹ a L⁻ᵀ) Lᵀ, for p = L Lᵀ."""
    lower = np.linalg.cholesky(p)
    inverse = np.linalg.inv(lower)
    values, vectors = np.linalg.eigh(inverse @ a @ inverse.mT)
    frame = lower @ vectors
    return frame * function(values)[..., None, :] @ frame.mT


def ratios(p, q):
    """The eigenvalues of p⁻¹ q."""
    inverse = np.linalg.inv(np.linalg.cholesky(p))
    return np.linalg.eigvalsh(inverse @ q @ inverse.conj().mT)


class Cone(Plain):
    """Centred normals, through LAPACK."""

    def exp(self, p, v, alpha=0):
        return super().exp(p, v, alpha) if alpha else _spectral(p, v, np.exp)

    def log(self, p, q, alpha=0):
        return super().log(p, q, alpha) if alpha else _spectral(p, q, np.log)

    def fisher_rao(self, p, q):
        return np.sqrt((np.log(ratios(p, q)) ** 2).sum(axis=-1) / 2)

    def geodesic(self, p, q, t, alpha=0):
        return super().geodesic(p, q, t, alpha) if alpha else _spectral(p, q, lambda x: x**t)

    def transport(self, p, q, v, alpha=0):
        if alpha:
            return super().transport(p, q, v, alpha)
        root = _spectral(p, q, np.sqrt) @ np.linalg.inv(p)
        return root @ v @ root.mT
