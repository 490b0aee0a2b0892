"""The CUDA target. It needs a GPU, the `cuda` extra, and PyTorch and JAX built for CUDA."""

from timing import jax, jitted, race, rows, scalars

import symgeo as sg


def gamma_kl(p, q, log, lgamma, digamma):
    (k, r), (l, s) = p.T, q.T
    return (k - l) * digamma(k) - lgamma(k) + lgamma(l) + l * log(r / s) + k * (s - r) / r


@rows
def kl_on_a_gpu():
    import torch

    if not torch.cuda.is_available():
        raise ModuleNotFoundError(name="a GPU")
    gamma, count, special = sg.load("gamma"), 5 * 10**7, jax().scipy.special
    pair = scalars(count)
    p, q = torch.from_numpy(pair).cuda()

    def eager():
        values = gamma_kl(p, q, torch.log, torch.lgamma, torch.digamma)
        torch.cuda.synchronize()
        return values

    def traced(p, q):
        return gamma_kl(p, q, jax().numpy.log, special.gammaln, special.digamma)

    torch.testing.assert_close(gamma.kl(p, q), eager(), rtol=1e-8, atol=1e-11)
    for peer, theirs in (("`jax.jit`", jitted(traced, *pair)), ("PyTorch", eager)):
        work = "`gamma.kl` on a GPU, 5·10⁷ pairs"
        yield race(work, peer, lambda: gamma.kl(p, q), theirs, count, 3, None)
