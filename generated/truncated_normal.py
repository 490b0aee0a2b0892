"""A family emitted by symgeo. Do not edit: change its declaration and emit it again.

    parameters:  mean, std
    constants:   lower, upper
    domain:      std > 0, lower < upper
    natural:     mean / std ** 2, -(0.5 / std ** 2)
    cumulant:    0.5 * mean ** 2 / std ** 2 + log_erf_difference(0.5 * sqrt(2) * (lower - mean) / std, -(0.5 * sqrt(2) * (mean - upper) / std)) + log(std) + 0.5 * log(pi) - 0.5 * log(2)

`symgeo.load` traces these formulas into Numba kernels, each on first use.
"""

from symgeo.graph.ops import (
    exp,
    log,
    log_erf_difference,
    log_ratio,
    pi,
    sqrt,
)

FORMAT = 1
NAME = 'truncated_normal'
KIND = 'exponential'
PARAMETERS = [{'name': 'mean'}, {'name': 'std'}]
CONSTANTS = ['lower', 'upper']
INTEGERS = []
CONVEX_FOR_ALL_CONSTANTS = True
NATURAL = [{'name': 'θ0'}, {'name': 'θ1'}]
EXPECTATION = [{'name': 'η0'}, {'name': 'η1'}]
JENSEN_SIDES = ['natural']
STEEP = False  # Whether F is infinite where no parameters represent θ
OBSERVATION = [{'name': 'x'}]


def log_density(x_seen, mean, std, lower, upper):
    """log p(x), inside the support."""
    t0 = 0.5 * sqrt(2)
    t1 = log_erf_difference(t0 * (lower - mean) / std, -(t0 * (mean - upper) / std))
    t2 = (mean * (x_seen - 0.5 * mean) - 0.5 * x_seen ** 2) / std ** 2 - t1
    return t2 + 0.5 * log(2) - log(std) - 0.5 * log(pi)


def observations(x_seen, lower, upper):
    """Where an observation lies: each constraint's wording, test and value."""
    return [
        ('x must lie in Interval(lower, upper)', x_seen - lower >= 0, x_seen),
        ('x must lie in Interval(lower, upper)', upper - x_seen >= 0, x_seen),
    ]


def statistic(x_seen, lower, upper):
    """t(x), whose mean is η."""
    return (x_seen, x_seen ** 2)


def entropy(mean, std, lower, upper):
    """−E[log p]."""
    t0 = sqrt(2)
    t1 = 0.5 * t0
    t2 = lower - mean
    t3 = t1 * t2 / std
    t4 = mean - upper
    t5 = -(t1 * t4 / std)
    t6 = log_erf_difference(t3, t5)
    t7 = sqrt(pi) * std
    t8 = t0 * exp(-t3 ** 2 - t6) * t2 + t0 * exp(-t5 ** 2 - t6) * t4 + t7 * (2 * t6 + 1)
    return 0.5 * log(pi) - (0.5 * log(2) - 0.5 * t8 / t7 - log(std))


def support(lower, upper):
    """The ends of the support; None is infinite."""
    return (lower, upper)


def natural(mean, std, lower, upper):
    """θ."""
    t0 = std ** 2
    return (mean / t0, -(0.5 / t0))


def cumulant(mean, std, lower, upper):
    """F, in the parameters."""
    t0 = 0.5 * sqrt(2)
    t1 = log_erf_difference(t0 * (lower - mean) / std, -(t0 * (mean - upper) / std))
    return 0.5 * mean ** 2 / std ** 2 + t1 + log(std) + 0.5 * log(pi) - 0.5 * log(2)


def from_natural(theta0, theta1, lower, upper):
    """The parameters at θ, and the inequalities under which there are any."""
    t0 = -theta1
    return ((-(0.5 * theta0 / theta1), 0.5 * sqrt(2) / sqrt(t0)), [t0 > 0])


def natural_potential(theta0, theta1, lower, upper):
    """F(θ)."""
    t0 = -theta1
    t1 = sqrt(t0)
    t2 = 0.5 * theta0 / theta1
    t3 = log_erf_difference(t1 * (lower + t2), t1 * (t2 + upper)) - 0.25 * theta0 ** 2 / theta1
    return 0.5 * log_ratio(pi, t0) + t3 - log(2)


def expectation(mean, std, lower, upper):
    """η."""
    t0 = sqrt(2)
    t1 = t0 * std
    t2 = 0.5 * t0
    t3 = t2 * (lower - mean) / std
    t4 = -(t2 * (mean - upper) / std)
    t5 = log_erf_difference(t3, t4)
    t6 = exp(-t3 ** 2 - t5)
    t7 = exp(-t4 ** 2 - t5)
    t8 = sqrt(pi)
    t9 = t1 * t6 * (lower + mean) + t8 * (mean ** 2 + std ** 2) - t1 * t7 * (mean + upper)
    return (t1 * (t6 - t7) / t8 + mean, t9 / t8)


def negentropy(mean, std, lower, upper):
    """F*, in the parameters."""
    t0 = sqrt(2)
    t1 = 0.5 * t0
    t2 = lower - mean
    t3 = t1 * t2 / std
    t4 = mean - upper
    t5 = -(t1 * t4 / std)
    t6 = log_erf_difference(t3, t5)
    t7 = sqrt(pi) * std
    t8 = t0 * exp(-t3 ** 2 - t6) * t2 + t0 * exp(-t5 ** 2 - t6) * t4 + t7 * (2 * t6 + 1)
    return 0.5 * log(2) - 0.5 * t8 / t7 - log(std) - 0.5 * log(pi)


def kl(p_mean, p_std, q_mean, q_std, lower, upper):
    """KL(p : q) = F(q) + F*(p) − ⟨θ(q), η(p)⟩."""
    t0 = sqrt(2)
    t1 = 0.5 * t0
    t2 = t1 * (lower - p_mean) / p_std
    t3 = -(t1 * (p_mean - upper) / p_std)
    t4 = log_erf_difference(t2, t3)
    t5 = p_std ** 2
    t6 = 2 * q_mean
    t7 = q_std ** 2
    t8 = t0 * exp(-t2 ** 2 - t4) * (t5 * (lower + p_mean - t6) + t7 * (p_mean - lower))
    t9 = t0 * exp(-t3 ** 2 - t4) * (t5 * (t6 - (p_mean + upper)) + t7 * (upper - p_mean))
    t10 = sqrt(pi) * p_std
    t11 = log_erf_difference(t1 * (lower - q_mean) / q_std, -(t1 * (q_mean - upper) / q_std))
    t12 = t7 * (2 * t11 - (2 * t4 + 1)) + p_mean * (p_mean - t6) + t5 + q_mean ** 2
    return log_ratio(q_std, p_std) + 0.5 * (t8 + t9 + t10 * t12) / (t10 * t7)


def jeffreys(p_mean, p_std, q_mean, q_std, lower, upper):
    """⟨θ(p) − θ(q), η(p) − η(q)⟩."""
    t0 = sqrt(2)
    t1 = t0 * p_std
    t2 = 0.5 * t0
    t3 = t2 * (lower - p_mean) / p_std
    t4 = -(t2 * (p_mean - upper) / p_std)
    t5 = log_erf_difference(t3, t4)
    t6 = p_std ** 2
    t7 = 2 * q_mean
    t8 = q_std ** 2
    t9 = t1 * exp(-t3 ** 2 - t5) * (t6 * (lower + p_mean - t7) + t8 * (p_mean - lower))
    t10 = t0 * q_std
    t11 = t2 * (lower - q_mean) / q_std
    t12 = -(t2 * (q_mean - upper) / q_std)
    t13 = log_erf_difference(t11, t12)
    t14 = 2 * p_mean
    t15 = t10 * exp(-t11 ** 2 - t13) * (t8 * (lower + q_mean - t14) + t6 * (q_mean - lower))
    t16 = t1 * exp(-t4 ** 2 - t5) * (t6 * (t7 - (p_mean + upper)) + t8 * (upper - p_mean))
    t17 = t10 * exp(-t12 ** 2 - t13) * (t8 * (t14 - q_mean - upper) + t6 * (upper - q_mean))
    t18 = sqrt(pi)
    t19 = p_mean * (p_mean - t7)
    t20 = q_mean ** 2
    t21 = t9 + t15 + t16 + t17 + t18 * (t6 * (t19 + t6 + t20 - 2 * t8) + t8 * (t19 + t20 + t8))
    return 0.5 * t21 / (t18 * t6 * t8)


def natural_jensen(p_mean, p_std, q_mean, q_std, weight, lower, upper):
    """α F(p) + (1 − α) F(q) − F(α θ(p) + (1 − α) θ(q)), α = weight."""
    t0 = weight - 1
    t1 = p_std ** 2
    t2 = 1 - weight
    t3 = q_std ** 2
    t4 = t3 * weight
    t5 = t1 * t2 + t4
    t6 = 0.5 * sqrt(2)
    t7 = lower - p_mean
    t8 = p_mean - upper
    t9 = weight * log_erf_difference(t6 * t7 / p_std, -(t6 * t8 / p_std)) * (2 * (t1 * t0 - t4))
    t10 = lower - q_mean
    t11 = p_std * q_std * sqrt(t5)
    t12 = q_mean - upper
    t13 = t6 * (weight * (t3 * t8 + t1 * (upper - q_mean)) + t1 * t12) / t11
    t14 = 2 * t5
    t15 = log_erf_difference(t6 * (t1 * (t2 * t10) + t4 * t7) / t11, -t13) * t14
    t16 = log_erf_difference(t6 * t10 / q_std, -(t6 * t12 / q_std)) * (t14 * t2)
    t17 = 0.5 * (t9 + t15 - t16 - weight * ((p_mean - q_mean) ** 2 * t2)) / t5
    return log(p_std) * t0 + 0.5 * log(t5) - t17 - weight * log(q_std)


def domain(mean, std, lower, upper):
    """Each constraint: its wording, its test, and the value to show."""
    return [('std must be > 0', std > 0, std)]


def constant_domain(lower, upper):
    """The constraints on the constants alone."""
    return [('lower must be < upper', lower < upper, lower)]


def to_chart(mean, std, lower, upper):
    """Coordinates that are free of the domain's simple bounds."""
    return (mean, log(std))


def from_chart(x_mean, x_std, lower, upper):
    """The inverse of `to_chart`."""
    return (x_mean, exp(x_std))


def interior(lower, upper):
    """A point inside the domain."""
    return (0, 1)


def metric(mean, std, lower, upper):
    """The rows of g."""
    t0 = sqrt(2)
    t1 = 0.5 * t0
    t2 = lower - mean
    t3 = t1 * t2 / std
    t4 = mean - upper
    t5 = -(t1 * t4 / std)
    t6 = log_erf_difference(t3, t5)
    t7 = exp(-t3 ** 2 - t6)
    t8 = sqrt(pi) * t0
    t9 = exp(-t5 ** 2 - t6)
    t10 = t7 * (t8 * t2 + std * (4 * t9 - 2 * t7)) + t9 * (t8 * t4 - 2 * std * t9)
    t11 = std ** 3
    t12 = std * t9
    t13 = lower + upper
    t14 = 2 * mean
    t15 = std * t7
    t16 = mean ** 2
    t17 = lower * (lower - t14) + t16
    t18 = std ** 2
    t19 = t12 * (2 * (t13 - t14)) + t15 * (2 * (mean - lower)) + t8 * (t17 + t18)
    t20 = 2 * upper
    t21 = upper ** 2
    t22 = t7 * t19 + t9 * (t12 * (2 * t4) + t8 * (mean * (t20 - mean) - t18 - t21))
    t23 = t22 / (pi * std ** 4)
    t24 = lower * (lower * (lower - 3 * mean) + 3 * t16 + t18) - mean * (t16 + t18)
    t25 = t12 * (4 * (mean * (mean - t13) + lower * upper)) + t8 * t24 - t15 * (2 * t17)
    t26 = mean * (mean * (mean - 3 * upper) + t18 + 3 * t21) - upper * (t18 + t21)
    t27 = t7 * t25 + t9 * (t8 * t26 - t12 * (2 * (mean * (mean - t20) + t21)))
    return (
        ((t10 + pi * std) / (pi * t11), t23),
        (t23, (t27 + 2 * pi * t11) / (pi * std ** 5)),
    )


def inner(mean, std, u_mean, u_std, v_mean, v_std, lower, upper):
    """g(u, v)."""
    t0 = 2 * mean
    t1 = std ** 3
    t2 = sqrt(2)
    t3 = t2 * v_std
    t4 = 0.5 * t2
    t5 = t4 * (lower - mean) / std
    t6 = t4 * (mean - upper) / std
    t7 = -t6
    t8 = log_erf_difference(t5, t7)
    t9 = exp(-t5 ** 2 - t8)
    t10 = exp(-t7 ** 2 - t8)
    t11 = t2 * std
    t12 = (t4 * -v_mean - t5 * v_std) / std
    t13 = sqrt(pi)
    t14 = 2 / t13
    t15 = -((t4 * v_mean - t6 * v_std) / std)
    t16 = -(t14 * t9) * t12 + t14 * t10 * t15
    t17 = t9 * (-(2 * t5 * t12) - t16)
    t18 = t10 * (-(2 * t7 * t15) - t16)
    t19 = -((t0 * u_std - std * u_mean) / t1) * ((t3 * (t9 - t10) + t11 * (t17 - t18)) / t13 + v_mean)
    t20 = (t3 * t9 + t11 * t17) * (lower + mean) + t11 * t9 * v_mean + t13 * (t0 * v_mean + 2 * std * v_std)
    t21 = t20 - ((t3 * t10 + t11 * t18) * (mean + upper) + t11 * t10 * v_mean)
    return t19 + u_std / t1 * (t21 / t13)


def lower_index(mean, std, v_mean, v_std, lower, upper):
    """g v."""
    t0 = std ** 3
    t1 = sqrt(2)
    t2 = t1 * v_std
    t3 = 0.5 * t1
    t4 = t3 * (lower - mean) / std
    t5 = t3 * (mean - upper) / std
    t6 = -t5
    t7 = log_erf_difference(t4, t6)
    t8 = exp(-t4 ** 2 - t7)
    t9 = exp(-t6 ** 2 - t7)
    t10 = t1 * std
    t11 = (t3 * -v_mean - t4 * v_std) / std
    t12 = sqrt(pi)
    t13 = 2 / t12
    t14 = -((t3 * v_mean - t5 * v_std) / std)
    t15 = -(t13 * t8) * t11 + t13 * t9 * t14
    t16 = t8 * (-(2 * t4 * t11) - t15)
    t17 = t9 * (-(2 * t6 * t14) - t15)
    t18 = (t2 * (t8 - t9) + t10 * (t16 - t17)) / t12 + v_mean
    t19 = 2 * mean
    t20 = (t2 * t8 + t10 * t16) * (lower + mean) + t10 * t8 * v_mean + t12 * (t19 * v_mean + 2 * std * v_std)
    t21 = t20 - ((t2 * t9 + t10 * t17) * (mean + upper) + t10 * t9 * v_mean)
    return (-(-std / t0) * t18, -(t19 / t0) * t18 + 1 / t0 * (t21 / t12))


def cubic(mean, std, u_mean, u_std, v_mean, v_std, lower, upper):
    """The Amari–Chentsov tensor T(u, v, ·)."""
    t0 = sqrt(2)
    t1 = t0 * u_std
    t2 = 0.5 * t0
    t3 = t2 * (lower - mean) / std
    t4 = t2 * (mean - upper) / std
    t5 = -t4
    t6 = log_erf_difference(t3, t5)
    t7 = exp(-t3 ** 2 - t6)
    t8 = 2 * t3
    t9 = (t2 * -v_mean - t3 * v_std) / std
    t10 = sqrt(pi)
    t11 = 2 / t10
    t12 = -(t11 * t7)
    t13 = exp(-t5 ** 2 - t6)
    t14 = t11 * t13
    t15 = (t2 * v_mean - t4 * v_std) / std
    t16 = -t15
    t17 = t12 * t9 + t14 * t16
    t18 = t7 * (-(t8 * t9) - t17)
    t19 = 2 * t5
    t20 = t13 * (-(t19 * t16) - t17)
    t21 = t0 * v_std
    t22 = (t2 * -u_mean - t3 * u_std) / std
    t23 = (t2 * u_mean - t4 * u_std) / std
    t24 = -t23
    t25 = t12 * t22 + t14 * t24
    t26 = -(t8 * t22) - t25
    t27 = t7 * t26
    t28 = -(t19 * t24) - t25
    t29 = t13 * t28
    t30 = t0 * std
    t31 = (-(t9 * u_std) - t22 * v_std) / std
    t32 = -((-(t15 * u_std) - t23 * v_std) / std)
    t33 = -(t11 * t18) * t22 + t12 * t31 + (t11 * t20 * t24 + t14 * t32)
    t34 = t18 * t26 + t7 * (-(2 * t9 * t22 + t8 * t31) - t33)
    t35 = t20 * t28 + t13 * (-(2 * t16 * t24 + t19 * t32) - t33)
    t36 = (t1 * (t18 - t20) + (t21 * (t27 - t29) + t30 * (t34 - t35))) / t10
    t37 = std ** 2
    t38 = 2 * (u_std * (3 * mean * v_std - std * v_mean) - std * u_mean * v_std)
    t39 = std ** 4
    t40 = t38 / t39
    t41 = -t2 / std
    t42 = -(t2 / std)
    t43 = t12 * t41 + t14 * t42
    t44 = t7 * (-(t8 * t41) - t43)
    t45 = t13 * (-(t19 * t42) - t43)
    t46 = -(3 * u_std * v_std / t39)
    t47 = lower + mean
    t48 = mean + upper
    t49 = t30 * t44 * t47 + t30 * t7 + t10 * (2 * mean) - (t30 * t45 * t48 + t30 * t13)
    t50 = 2 * std
    t51 = (t1 * t18 + (t21 * t27 + t30 * t34)) * t47 + (t1 * t7 + t30 * t27) * v_mean
    t52 = t51 + (t21 * t7 + t30 * t18) * u_mean + t10 * (2 * v_mean * u_mean + 2 * v_std * u_std)
    t53 = (t1 * t20 + (t21 * t29 + t30 * t35)) * t48 + (t1 * t13 + t30 * t29) * v_mean
    t54 = (t52 - (t53 + (t21 * t13 + t30 * t20) * u_mean)) / t10 * -(-(0.5 / t37 * t50) / t37)
    t55 = -t3 / std
    t56 = -(t5 / std)
    t57 = t12 * t55 + t14 * t56
    t58 = t7 * (-(t8 * t55) - t57)
    t59 = t13 * (-(t19 * t56) - t57)
    t60 = (t0 * t7 + t30 * t58) * t47 + t10 * t50 - (t0 * t13 + t30 * t59) * t48
    t61 = t40 * ((t0 * (t7 - t13) + t30 * (t58 - t59)) / t10) + t46 * (t60 / t10)
    return (
        t36 * (1 / t37) - (t40 * (t30 * (t44 - t45) / t10 + 1) + t46 * (t49 / t10)),
        t36 * (-(mean / t37 * t50) / t37) + t54 - t61,
    )


def raise_index(mean, std, w_mean, w_std, lower, upper):
    """g⁻¹ w."""
    t0 = sqrt(2)
    t1 = 0.5 * t0
    t2 = lower - mean
    t3 = t1 * t2 / std
    t4 = mean - upper
    t5 = -(t1 * t4 / std)
    t6 = log_erf_difference(t3, t5)
    t7 = exp(-t3 ** 2 - t6)
    t8 = exp(-t5 ** 2 - t6)
    t9 = std * t8
    t10 = lower + upper
    t11 = sqrt(pi) * t0
    t12 = mean ** 2
    t13 = std ** 2
    t14 = lower * (lower * (lower - 3 * mean) + 3 * t12 + t13) - mean * (t12 + t13)
    t15 = std * t7
    t16 = 2 * mean
    t17 = lower * (lower - t16) + t12
    t18 = t9 * (4 * (mean * (mean - t10) + lower * upper)) + t11 * t14 - t15 * (2 * t17)
    t19 = upper ** 2
    t20 = mean * (mean * (mean - 3 * upper) + t13 + 3 * t19) - upper * (t13 + t19)
    t21 = 2 * upper
    t22 = t7 * t18 + t8 * (t11 * t20 - t9 * (2 * (mean * (mean - t21) + t19)))
    t23 = std ** 3
    t24 = (t22 + 2 * pi * t23) / (pi * std ** 5)
    t25 = t9 * (2 * (t10 - t16)) + t15 * (2 * (mean - lower)) + t11 * (t17 + t13)
    t26 = t7 * t25 + t8 * (t9 * (2 * t4) + t11 * (mean * (t21 - mean) - t13 - t19))
    t27 = t26 / (pi * std ** 4)
    t28 = t7 * (t11 * t2 + std * (4 * t8 - 2 * t7)) + t8 * (t11 * t4 - 2 * std * t8)
    t29 = (t28 + pi * std) / (pi * t23)
    t30 = t29 * t24 - t27 * t27
    return ((t24 * w_mean - t27 * w_std) / t30, (t29 * w_std - t27 * w_mean) / t30)


def connection(mean, std, u_mean, u_std, v_mean, v_std, weight, lower, upper):
    """Γ⁽ᵅ⁾(u, v) with α = weight: a geodesic's acceleration is −Γ(v, v)."""
    t0 = sqrt(2)
    t1 = 0.5 * t0
    t2 = lower - mean
    t3 = t1 * t2 / std
    t4 = mean - upper
    t5 = t1 * t4 / std
    t6 = -t5
    t7 = log_erf_difference(t3, t6)
    t8 = exp(-t3 ** 2 - t7)
    t9 = exp(-t6 ** 2 - t7)
    t10 = std * t9
    t11 = lower + upper
    t12 = sqrt(pi)
    t13 = t12 * t0
    t14 = 3 * mean
    t15 = mean ** 2
    t16 = std ** 2
    t17 = lower * (lower * (lower - t14) + 3 * t15 + t16) - mean * (t15 + t16)
    t18 = std * t8
    t19 = 2 * mean
    t20 = lower * (lower - t19) + t15
    t21 = t10 * (4 * (mean * (mean - t11) + lower * upper)) + t13 * t17 - t18 * (2 * t20)
    t22 = upper ** 2
    t23 = mean * (mean * (mean - 3 * upper) + t16 + 3 * t22) - upper * (t16 + t22)
    t24 = 2 * upper
    t25 = t8 * t21 + t9 * (t13 * t23 - t10 * (2 * (mean * (mean - t24) + t22)))
    t26 = std ** 3
    t27 = (t25 + 2 * pi * t26) / (pi * std ** 5)
    t28 = 2 * (u_std * (t14 * v_std - std * v_mean) - std * u_mean * v_std)
    t29 = std ** 4
    t30 = t28 / t29
    t31 = t0 * std
    t32 = 2 * t3
    t33 = -t1 / std
    t34 = 2 / t12
    t35 = -(t34 * t8)
    t36 = t34 * t9
    t37 = -(t1 / std)
    t38 = t35 * t33 + t36 * t37
    t39 = t8 * (-(t32 * t33) - t38)
    t40 = 2 * t6
    t41 = t9 * (-(t40 * t37) - t38)
    t42 = -(3 * u_std * v_std / t29)
    t43 = lower + mean
    t44 = mean + upper
    t45 = t31 * t39 * t43 + t31 * t8 + t12 * t19 - (t31 * t41 * t44 + t31 * t9)
    t46 = t30 * (t31 * (t39 - t41) / t12 + 1) + t42 * (t45 / t12)
    t47 = t10 * (2 * (t11 - t19)) + t18 * (2 * (mean - lower)) + t13 * (t20 + t16)
    t48 = t8 * t47 + t9 * (t10 * (2 * t4) + t13 * (mean * (t24 - mean) - t16 - t22))
    t49 = t48 / (pi * t29)
    t50 = -t3 / std
    t51 = -(t6 / std)
    t52 = t35 * t50 + t36 * t51
    t53 = t8 * (-(t32 * t50) - t52)
    t54 = t9 * (-(t40 * t51) - t52)
    t55 = 2 * std
    t56 = (t0 * t8 + t31 * t53) * t43 + t12 * t55 - (t0 * t9 + t31 * t54) * t44
    t57 = t30 * ((t0 * (t8 - t9) + t31 * (t53 - t54)) / t12) + t42 * (t56 / t12)
    t58 = t8 * (t13 * t2 + std * (4 * t9 - 2 * t8)) + t9 * (t13 * t4 - t55 * t9)
    t59 = (t58 + pi * std) / (pi * t26)
    t60 = t59 * t27 - t49 * t49
    t61 = 0.5 * (1 - weight)
    t62 = t0 * u_std
    t63 = (t1 * -v_mean - t3 * v_std) / std
    t64 = (t1 * v_mean - t5 * v_std) / std
    t65 = -t64
    t66 = t35 * t63 + t36 * t65
    t67 = t8 * (-(t32 * t63) - t66)
    t68 = t9 * (-(t40 * t65) - t66)
    t69 = t0 * v_std
    t70 = (t1 * -u_mean - t3 * u_std) / std
    t71 = (t1 * u_mean - t5 * u_std) / std
    t72 = -t71
    t73 = t35 * t70 + t36 * t72
    t74 = -(t32 * t70) - t73
    t75 = t8 * t74
    t76 = -(t40 * t72) - t73
    t77 = t9 * t76
    t78 = (-(t63 * u_std) - t70 * v_std) / std
    t79 = -((-(t64 * u_std) - t71 * v_std) / std)
    t80 = -(t34 * t67) * t70 + t35 * t78 + (t34 * t68 * t72 + t36 * t79)
    t81 = t67 * t74 + t8 * (-(2 * t63 * t70 + t32 * t78) - t80)
    t82 = t68 * t76 + t9 * (-(2 * t65 * t72 + t40 * t79) - t80)
    t83 = (t62 * (t67 - t68) + (t69 * (t75 - t77) + t31 * (t81 - t82))) / t12
    t84 = t83 * (1 / t16) - t46
    t85 = (t62 * t67 + (t69 * t75 + t31 * t81)) * t43 + (t62 * t8 + t31 * t75) * v_mean
    t86 = t85 + (t69 * t8 + t31 * t67) * u_mean + t12 * (2 * v_mean * u_mean + 2 * v_std * u_std)
    t87 = (t62 * t68 + (t69 * t77 + t31 * t82)) * t44 + (t62 * t9 + t31 * t77) * v_mean
    t88 = (t86 - (t87 + (t69 * t9 + t31 * t68) * u_mean)) / t12 * -(-(0.5 / t16 * t55) / t16)
    t89 = t83 * (-(mean / t16 * t55) / t16) + t88 - t57
    return (
        (t27 * t46 - t49 * t57) / t60 + t61 * ((t27 * t84 - t49 * t89) / t60),
        (t59 * t57 - t49 * t46) / t60 + t61 * ((t59 * t89 - t49 * t84) / t60),
    )


def scalar_curvature(mean, std, lower, upper):
    """The scalar curvature of the Levi-Civita connection."""
    t0 = sqrt(2)
    t1 = 0.5 * t0
    t2 = lower - mean
    t3 = t1 * t2 / std
    t4 = mean - upper
    t5 = -(t1 * t4 / std)
    t6 = log_erf_difference(t3, t5)
    t7 = exp(-t3 ** 2 - t6)
    t8 = exp(-t5 ** 2 - t6)
    t9 = std * t8
    t10 = lower + upper
    t11 = sqrt(pi)
    t12 = t11 * t0
    t13 = mean ** 2
    t14 = std ** 2
    t15 = lower * (lower * (lower - 3 * mean) + 3 * t13 + t14) - mean * (t13 + t14)
    t16 = std * t7
    t17 = 2 * mean
    t18 = lower * (lower - t17) + t13
    t19 = t9 * (4 * (mean * (mean - t10) + lower * upper)) + t12 * t15 - t16 * (2 * t18)
    t20 = upper ** 2
    t21 = mean * (mean * (mean - 3 * upper) + t14 + 3 * t20) - upper * (t14 + t20)
    t22 = 2 * upper
    t23 = t7 * t19 + t8 * (t12 * t21 - t9 * (2 * (mean * (mean - t22) + t20)))
    t24 = std ** 3
    t25 = (t23 + 2 * pi * t24) / (pi * std ** 5)
    t26 = 2 * std
    t27 = t7 * (t12 * t2 + std * (4 * t8 - 2 * t7)) + t8 * (t12 * t4 - t26 * t8)
    t28 = (t27 + pi * std) / (pi * t24)
    t29 = t9 * (2 * (t10 - t17)) + t16 * (2 * (mean - lower)) + t12 * (t18 + t14)
    t30 = t7 * t29 + t8 * (t9 * (2 * t4) + t12 * (mean * (t22 - mean) - t14 - t20))
    t31 = std ** 4
    t32 = t30 / (pi * t31)
    t33 = t28 * t25 - t32 * t32
    t34 = 2 * t3
    t35 = -t1 / std
    t36 = 2 / t11
    t37 = -(t36 * t7)
    t38 = t36 * t8
    t39 = -(t1 / std)
    t40 = t37 * t35 + t38 * t39
    t41 = -(t34 * t35) - t40
    t42 = t7 * t41
    t43 = 2 * t5
    t44 = -(t43 * t39) - t40
    t45 = t8 * t44
    t46 = t42 - t45
    t47 = t0 * std
    t48 = -t3 / std
    t49 = t5 / std
    t50 = -t49
    t51 = t37 * t48 + t38 * t50
    t52 = -(t34 * t48) - t51
    t53 = t7 * t52
    t54 = 2 * t48
    t55 = -t35 / std
    t56 = -(t36 * t53)
    t57 = -(t43 * t50) - t51
    t58 = t8 * t57
    t59 = t36 * t58
    t60 = -(t39 / std)
    t61 = t56 * t35 + t37 * t55 + (t59 * t39 + t38 * t60)
    t62 = t53 * t41 + t7 * (-(t54 * t35 + t34 * t55) - t61)
    t63 = 2 * t50
    t64 = t58 * t44 + t8 * (-(t63 * t39 + t43 * t60) - t61)
    t65 = (t0 * t46 + t47 * (t62 - t64)) / t11
    t66 = -(mean / t14 * t26) / t14
    t67 = lower + mean
    t68 = t0 * t7 + t47 * t53
    t69 = mean + upper
    t70 = t0 * t8 + t47 * t58
    t71 = (t0 * t42 + t47 * t62) * t67 + t68 - ((t0 * t45 + t47 * t64) * t69 + t70)
    t72 = -(-(0.5 / t14 * t26) / t14)
    t73 = 2 * -std / t31
    t74 = t53 - t58
    t75 = (t0 * (t7 - t8) + t47 * t74) / t11
    t76 = t65 * t66 + t71 / t11 * t72 - t73 * t75
    t77 = 1 / t14
    t78 = t47 * t46 / t11 + 1
    t79 = t65 * t77 - t73 * t78
    t80 = (t28 * t76 - t32 * t79) / t33
    t81 = -(t36 * t42) * t35 + t36 * t45 * t39
    t82 = t42 * t41 + t7 * (-(2 * t35 * t35) - t81)
    t83 = t45 * t44 + t8 * (-(2 * t39 * t39) - t81)
    t84 = t47 * (t82 - t83) / t11
    t85 = t47 * t42
    t86 = 2 * t11
    t87 = t47 * t45
    t88 = t47 * t82 * t67 + t85 + t85 + t86 - (t47 * t83 * t69 + t87 + t87)
    t89 = (t25 * (t84 * t77) - t32 * (t84 * t66 + t88 / t11 * t72)) / t33
    t90 = t0 * t74
    t91 = (-t48 - t48) / std
    t92 = -((t50 - t49) / std)
    t93 = t56 * t48 + t37 * t91 + (t59 * t50 + t38 * t92)
    t94 = t53 * t52 + t7 * (-(t54 * t48 + t34 * t91) - t93)
    t95 = t58 * t57 + t8 * (-(t63 * t50 + t43 * t92) - t93)
    t96 = (t90 + (t90 + t47 * (t94 - t95))) / t11
    t97 = t0 * t53
    t98 = t0 * t58
    t99 = (t97 + (t97 + t47 * t94)) * t67 + t86 - (t98 + (t98 + t47 * t95)) * t69
    t100 = 6 * mean / t31
    t101 = -(3 / t31)
    t102 = t96 * t66 + t99 / t11 * t72 - (t100 * t75 + t101 * ((t68 * t67 + t11 * t26 - t70 * t69) / t11))
    t103 = (t85 * t67 + t47 * t7 + t11 * t17 - (t87 * t69 + t47 * t8)) / t11
    t104 = t96 * t77 - (t100 * t78 + t101 * t103)
    t105 = (t28 * t102 - t32 * t104) / t33
    t106 = 1 / std
    t107 = (t25 * t79 - t32 * t76) / t33
    t108 = t25 / t33 * -(0.25 * (t80 * t89 + t105 * t106 - (t106 * t107 + t80 * t80)))
    t109 = -t32 / t33
    t110 = (t25 * t104 - t32 * t102) / t33
    t111 = t109 * (0.25 * (t107 * t89 + t110 * t106 - (t89 * t107 + t107 * t80)))
    t112 = t109 * -(0.25 * (t80 * t107 + t105 * t80 - (t106 * t110 + t80 * t105)))
    t113 = t28 / t33 * (0.25 * (t107 * t107 + t110 * t80 - (t89 * t110 + t107 * t105)))
    return t108 + t111 + (t112 + t113)


DECLARATION = {'name': 'truncated_normal',
 'kind': 'exponential',
 'parameters': ('tuple', ('symbol', 'mean', ('real', True)), ('symbol', 'std', ('positive', True))),
 'potential': ('Add',
               ('Mul', ('rational', 1, 2), ('Pow', ('symbol', 'mean', ('real', True)), 2),
                ('Pow', ('symbol', 'std', ('positive', True)), -2)),
               ('log',
                ('Mul', ('symbol', 'std', ('positive', True)), ('Pow', 2, ('rational', 1, 2)),
                 ('Pow', ('singleton', 'Pi'), ('rational', 1, 2)),
                 ('Add',
                  ('Mul', ('rational', 1, 2),
                   ('erf',
                    ('Mul', ('rational', 1, 2), ('Pow', 2, ('rational', 1, 2)),
                     ('Pow', ('symbol', 'std', ('positive', True)), -1),
                     ('Add', ('symbol', 'upper', ('real', True)),
                      ('Mul', -1, ('symbol', 'mean', ('real', True))))))),
                  ('Mul', ('rational', -1, 2),
                   ('erf',
                    ('Mul', ('rational', 1, 2), ('Pow', 2, ('rational', 1, 2)),
                     ('Pow', ('symbol', 'std', ('positive', True)), -1),
                     ('Add', ('symbol', 'lower', ('real', True)),
                      ('Mul', -1, ('symbol', 'mean', ('real', True))))))))))),
 'coordinates': ('tuple',
                 ('Mul', ('symbol', 'mean', ('real', True)),
                  ('Pow', ('symbol', 'std', ('positive', True)), -2)),
                 ('Mul', ('rational', -1, 2), ('Pow', ('symbol', 'std', ('positive', True)), -2))),
 'domain': ('tuple',
            ('StrictLessThan', ('symbol', 'lower', ('real', True)),
             ('symbol', 'upper', ('real', True)))),
 'constants': ('tuple', ('symbol', 'lower', ('real', True)), ('symbol', 'upper', ('real', True))),
 'variable': ('symbol', 'x', ('real', True)),
 'statistic': ('tuple', ('symbol', 'x', ('real', True)),
               ('Pow', ('symbol', 'x', ('real', True)), 2)),
 'support': ('Interval', ('symbol', 'lower', ('real', True)), ('symbol', 'upper', ('real', True)),
             ('singleton', 'BooleanFalse'), ('singleton', 'BooleanFalse'))}
