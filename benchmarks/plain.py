"""A formula of the compiler, written out as vectorised NumPy and SciPy with no checks."""

import functools
from unittest import mock

import numpy as np
from scipy import special

from symgeo.graph.functions import expansion
from symgeo.graph.node import STRUCTURAL, has_loops, rewrite, walk
from symgeo.runtime.pointwise import Pointwise, program
from symgeo.runtime.tiers import Runner

INFIX = {"add": "+", "sub": "-", "mul": "*", "div": "/", "pow": "**", "less": "<", "at_most": "<="}
INFIX |= {"equal": "==", "and": "&", "or": "|"}
CALLS = {
    **{
        name: f"np.{name}({{0}})"
        for name in ["abs", "sqrt", "exp", "expm1", "log", "log1p", "sin", "cos", "tan", "floor"]
    },
    **{
        name: f"np.{name}({{0}})"
        for name in ["asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh"]
    },
    "neg": "-{0}",
    "not": "~{0}",
    "power": "{0} ** {data}",
    "where": "np.where({0}, {1}, {2})",
    "max": "np.maximum({0}, {1})",
    "min": "np.minimum({0}, {1})",
    "atan2": "np.atan2({0}, {1})",
    "log_ratio": "np.log({0} / {1})",
    "softplus": "np.logaddexp(0, {0})",
    "sigmoid": "special.expit({0})",
    "lgamma": "special.gammaln({0})",
    "polygamma": "special.zeta({data} + 1, {0}) * FACTORS[{data}] if {data} else special.psi({0})",
    "log_erfc": "special.log_ndtr(-2**0.5 * {0}) + np.log(2)",
    "log_bessel_i": "np.log(special.hyp0f1({0} + 1, {1} / 4))",
    "bessel_i_ratio": "special.ive({0} + 1, (r := np.sqrt({1}))) / (r * special.ive({0}, r))",
    "total": "{0}.sum(axis={axes})",
    "log_total_exp": "special.logsumexp({0}, axis={axes})",
    "inverse": "np.linalg.inv({0})",
    "logdet": "np.linalg.slogdet({0})[1]",
    "outer": "{0}[..., None] * {1}[..., None, :]",
    "symmetrize": "({0} + {0}.mT) / 2",
    "transpose": "{0}.mT",
    "diagonal": "np.diagonal({0}, 0, -2, -1)",
    "spread": "{0} + np.zeros({shape})",
    "identity": "np.eye({shape}[0])",
    "largest": "{0}.max(axis={axes})",
    "every": "{0}.all(axis={axes})",
    "pivots": "np.linalg.eigvalsh({0})",
    "position": "np.arange({shape}[0])",
    "pi": "np.pi",
}
FACTORS = [(-1) ** (k + 1) * special.factorial(k) for k in range(9)]


def _bare(node):
    """Less what only our kernels do: marking divergences, and cleaning the arguments."""
    if node.op in ("divergence", "separation", "frozen", "coarse"):
        return node.args[0]
    if node.op == "symmetrize" and node.args[0].op == "variable":
        return node.args[0]
    if node.op == "mul" and node.args[0].shape and node.args[0].op == "variable":
        factor = node.args[1]
        if (
            factor.op == "div"
            and factor.args[1].op == "total"
            and factor.args[1].args == node.args[:1]
        ):
            return node.args[0]
    known = node.op in CALLS or node.op in INFIX or expansion(node) is None
    return node if known else rewrite([expansion(node)], _bare)[0]


def _source(program, sizes):
    names, lines = {}, []
    for k, group in enumerate(program.inputs):
        names |= {x: f"a{k}[..., {i}]" if len(group) > 1 else f"a{k}" for i, x in enumerate(group)}
    groups = [rewrite(group, _bare) for group in program.outputs]
    for node in walk([x for group in groups for x in group]):
        if node.op in ("number", "size"):
            names[node] = f"({float(sizes[node.data] if node.op == 'size' else node.data)})"
            continue
        args = [names[x] for x in node.args]
        if node.shape and node.op not in STRUCTURAL:
            axes = ", None" * len(node.shape)
            pairs = zip(node.args, args, strict=True)
            args = [
                t
                if x.shape or not (x.args or x.op == "variable")
                else f"np.asarray({t})[...{axes}]"
                for x, t in pairs
            ]
        if node.op == "matmul":
            text = (
                f"{args[0]} @ {args[1]}"
                if len(node.shape) == 2
                else f"np.vecmat({args[0]}, {args[1]})"
            )
        elif node.op in INFIX or node.op == "variable":
            text = names.get(node) or f" {INFIX[node.op]} ".join(args)
        else:
            axes = tuple(range(-len(node.args[0].shape), 0)) if node.args else ()
            shape = tuple(sizes.get(dim, dim) for dim in node.shape)
            text = CALLS[node.op].format(*args, data=node.data, axes=axes, shape=shape)
        names[node] = f"t{len(lines)}"
        lines.append(f"{names[node]} = {text}")
    # A result that is an argument must still be an array of its own.
    parts = [
        [names[x] + ".copy()" * (x.op == "variable" and len(xs) == 1) for x in xs] for xs in groups
    ]
    results = [
        xs[0] if len(xs) == 1 else f"np.stack(np.broadcast_arrays({', '.join(xs)}), -1)"
        for xs in parts
    ]
    head = f"def plain({', '.join(f'a{k}' for k in range(len(program.inputs)))}):"
    return "\n    ".join([head, *lines, f"return {', '.join(results)}"])


def _compiled(traced, sizes):
    names = {"np": np, "special": special, "FACTORS": FACTORS}
    exec(_source(traced, sizes), names)
    return names["plain"]


def written(f, sizes, build, result, *spaces):
    """`build`, of a point in each of `spaces`, as a function of arrays."""
    signature = f.signature("plain", result, **{f"x{k}": x for k, x in enumerate(spaces)})
    fixed = [np.squeeze([*f.constants.values()])] if f.constants else []
    plain = _compiled(program(signature, build), sizes)

    def function(*points):
        return plain(*[x for p in points for x in (p if type(p) is tuple else (p,))], *fixed)

    return function


def spied(call):
    """The plain form of a call that is a single closed formula; else None."""
    with mock.patch.object(
        Pointwise, "__call__", autospec=True, side_effect=Pointwise.__call__
    ) as spy:
        call()
    if spy.call_count != 1:
        return None
    method, *args = spy.call_args.args
    arrays = [np.asarray(x, dtype=float) for x in method.arrays(args)]
    batch, work, *_ = method._plan(*(x.shape for x in arrays))
    if not isinstance(work, Runner) or has_loops(work.program.nodes):
        return None
    outputs = [x for group in work.program.outputs for x in group]
    if not any(x.op == "variable" for x in walk(outputs)):
        return None  # A constant needs no pass over the points.
    plain = _compiled(work.program, batch.sizes)
    return functools.partial(plain, *arrays, *(x.squeeze() for x in method._fixed))
