"""A family emitted by symgeo. Do not edit: change its declaration and emit it again.

    parameters:  mean, std
    constants:   lower, upper
    domain:      std > 0, lower < upper
    natural:     mean / std ** 2, -(0.5 / std ** 2)
    cumulant:    0.5 * mean ** 2 / std ** 2 + log(0.5 * (sqrt(pi) * sqrt(2) * std * (erf(0.5 * (sqrt(2) * (upper - mean) / std)) - erf(0.5 * sqrt(2) * (lower - mean) / std))))

`symgeo.load` traces these formulas into Numba kernels, each on first use.
"""

from symgeo.graph.ops import (
    erf,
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


def natural(mean, std, lower, upper):
    """θ."""
    t0 = std ** 2
    return (mean / t0, -(0.5 / t0))


def cumulant(mean, std, lower, upper):
    """F, in the parameters."""
    t0 = sqrt(2)
    t1 = erf(0.5 * (t0 * (upper - mean) / std)) - erf(0.5 * t0 * (lower - mean) / std)
    return 0.5 * mean ** 2 / std ** 2 + log(0.5 * (sqrt(pi) * t0 * std * t1))


def from_natural(theta0, theta1, lower, upper):
    """The parameters at θ, and the inequalities under which there are any."""
    return ((-(0.5 * theta0 / theta1), sqrt(-(0.5 / theta1))), [-theta1 > 0])


def natural_potential(theta0, theta1, lower, upper):
    """F(θ)."""
    t0 = -theta1
    t1 = sqrt(t0)
    t2 = 0.5 * theta0 / theta1
    t3 = 0.5 * log_ratio(pi, t0) + log_erf_difference(t1 * (lower + t2), t1 * (t2 + upper))
    return t3 - 0.25 * theta0 ** 2 / theta1 - log(2)


def expectation(mean, std, lower, upper):
    """η."""
    t0 = sqrt(pi)
    t1 = sqrt(2)
    t2 = erf(0.5 * t1 * (lower - mean) / std)
    t3 = erf(0.5 * (t1 * (upper - mean) / std))
    t4 = t2 - t3
    t5 = t1 * std
    t6 = std ** 2
    t7 = exp((mean * (upper - 0.5 * mean) - 0.5 * upper ** 2) / t6)
    t8 = mean ** 2
    t9 = exp((lower * (mean - 0.5 * lower) - 0.5 * t8) / t6)
    t10 = t0 * t4
    t11 = t8 + t6
    t12 = t0 * t2 * t11 + t5 * (t7 * (mean + upper) - t9 * (lower + mean)) - t0 * t3 * t11
    return ((t0 * mean * t4 + t5 * (t7 - t9)) / t10, t12 / t10)


def negentropy(mean, std, lower, upper):
    """F*, in the parameters."""
    t0 = std ** 2
    t1 = sqrt(pi)
    t2 = sqrt(2)
    t3 = erf(0.5 * t2 * (lower - mean) / std)
    t4 = erf(0.5 * (t2 * (upper - mean) / std))
    t5 = t3 - t4
    t6 = t2 * std
    t7 = exp((mean * (upper - 0.5 * mean) - 0.5 * upper ** 2) / t0)
    t8 = mean ** 2
    t9 = 0.5 * t8
    t10 = exp((lower * (mean - 0.5 * lower) - t9) / t0)
    t11 = t1 * t5
    t12 = t8 + t0
    t13 = t1 * t3 * t12 + t6 * (t7 * (mean + upper) - t10 * (lower + mean))
    t14 = mean / t0 * ((t1 * mean * t5 + t6 * (t7 - t10)) / t11) + -(0.5 / t0) * ((t13 - t1 * t4 * t12) / t11)
    return t14 - (t9 / t0 + log(0.5 * (t1 * t2 * std * (t4 - t3))))


def kl(p_mean, p_std, q_mean, q_std, lower, upper):
    """KL(p : q) = F(q) + F*(p) − ⟨θ(q), η(p)⟩."""
    t0 = sqrt(2)
    t1 = p_mean ** 2
    t2 = 0.5 * t1
    t3 = p_std ** 2
    t4 = 2 * q_mean
    t5 = q_std ** 2
    t6 = p_std * t5
    t7 = t0 * exp((lower * (p_mean - 0.5 * lower) - t2) / t3) * (0.5 * (t3 * (lower + p_mean - t4) + t5 * (p_mean - lower)) / t6)
    t8 = 0.5 * (t0 * (upper - p_mean) / p_std)
    t9 = erf(t8)
    t10 = 0.5 * t0
    t11 = t10 * (lower - p_mean) / p_std
    t12 = erf(t11)
    t13 = t9 - t12
    t14 = sqrt(pi) * t13
    t15 = 0.5 * (t3 * (p_mean * (p_mean - t4) + t3 - t5) + t1 * t5) / (t3 * t5)
    t16 = log_ratio(q_std, p_std) + t7 / t14 + t9 * t15 / t13 + 0.5 * q_mean ** 2 / t5
    t17 = log_erf_difference(-(0.5 * (t0 * (upper - q_mean) / q_std)), -(t10 * (lower - q_mean) / q_std))
    t18 = t0 * exp((p_mean * (upper - 0.5 * p_mean) - 0.5 * upper ** 2) / t3)
    t19 = t18 * (0.5 * (t3 * (p_mean + upper - t4) + t5 * (p_mean - upper)) / t6)
    return t16 + t17 - t19 / t14 - t12 * t15 / t13 - t2 / t3 - log_erf_difference(-t8, -t11)


def jeffreys(p_mean, p_std, q_mean, q_std, lower, upper):
    """⟨θ(p) − θ(q), η(p) − η(q)⟩."""
    t0 = sqrt(2)
    t1 = upper - p_mean
    t2 = erf(0.5 * (t0 * t1 / p_std))
    t3 = sqrt(pi)
    t4 = upper - q_mean
    t5 = erf(0.5 * (t0 * t4 / q_std))
    t6 = p_std ** 2
    t7 = 2 * q_mean
    t8 = p_mean * (p_mean - t7)
    t9 = q_mean ** 2
    t10 = q_std ** 2
    t11 = t6 * (t8 + t6 + t9 - 2 * t10) + t10 * (t8 + t9 + t10)
    t12 = 0.5 * lower
    t13 = 2 * p_mean
    t14 = exp((lower * (q_mean - t12) - 0.5 * t9) / t10) * (t10 * (lower + q_mean - t13) + t6 * (q_mean - lower))
    t15 = 0.5 * upper ** 2
    t16 = exp((q_mean * (upper - 0.5 * q_mean) - t15) / t10) * (t10 * (t13 - q_mean - upper) + t6 * t4)
    t17 = t3 * t5 * t11 + t0 * q_std * (t14 + t16)
    t18 = 0.5 * t0
    t19 = erf(t18 * (lower - q_mean) / q_std)
    t20 = t3 * t19 * t11
    t21 = erf(t18 * (lower - p_mean) / p_std)
    t22 = exp((lower * (p_mean - t12) - 0.5 * p_mean ** 2) / t6) * (t6 * (lower + p_mean - t7) + t10 * (p_mean - lower))
    t23 = exp((p_mean * (upper - 0.5 * p_mean) - t15) / t6) * (t6 * (t7 - (p_mean + upper)) + t10 * t1)
    t24 = t5 - t19
    t25 = t2 * (t17 - t20) + t21 * (t20 - t17) + t0 * p_std * ((t22 + t23) * t24)
    return 0.5 * t25 / (t3 * t6 * t10 * (t2 - t21) * t24)


def natural_jensen(p_mean, p_std, q_mean, q_std, weight, lower, upper):
    """α F(p) + (1 − α) F(q) − F(α θ(p) + (1 − α) θ(q)), α = weight."""
    t0 = sqrt(2)
    t1 = upper - q_mean
    t2 = 0.5 * t0
    t3 = lower - q_mean
    t4 = log_erf_difference(-(0.5 * (t0 * t1 / q_std)), -(t2 * t3 / q_std))
    t5 = 1 - weight
    t6 = weight - 1
    t7 = p_std ** 2
    t8 = q_std ** 2
    t9 = 0.5 * p_mean ** 2
    t10 = q_mean * (t7 * q_mean * (0.5 * (2 - weight)) / t8 + p_mean * t6) - t9 * t8 * weight / t7
    t11 = t8 * weight
    t12 = t7 * t5 + t11
    t13 = lower - p_mean
    t14 = log_erf_difference(-(0.5 * (t0 * (upper - p_mean) / p_std)), -(t2 * t13 / p_std))
    t15 = q_mean ** 2
    t16 = weight * (t10 / t12 + t9 / t7 + t14 - 0.5 * t15 / t8 - log(q_std))
    t17 = t4 * t5 + log(p_std) * t6 + t16 + t15 * (0.5 * (1 - t7 / t12)) / t8
    t18 = p_std * q_std * sqrt(t12)
    t19 = weight * (t8 * (p_mean - upper) + t7 * t1) + t7 * (q_mean - upper)
    t20 = log_erf_difference(t2 * (t7 * (t5 * t3) + t11 * t13) / t18, -(t2 * t19 / t18))
    return t17 + 0.5 * log(t12) - t20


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
    t0 = mean ** 2
    t1 = std ** 2
    t2 = exp((lower * (mean - 0.5 * lower) - 0.5 * t0) / t1)
    t3 = upper ** 2
    t4 = exp((mean * (upper - 0.5 * mean) - 0.5 * t3) / t1)
    t5 = -std
    t6 = sqrt(2)
    t7 = sqrt(pi) * t6
    t8 = lower - mean
    t9 = erf(0.5 * t6 * t8 / std)
    t10 = t7 * t9
    t11 = upper - mean
    t12 = erf(0.5 * (t6 * t11 / std))
    t13 = t7 * t12
    t14 = mean - lower
    t15 = std * (2 * (t4 * (2 * std) + t2 * t5)) - (t10 * (std * t8) + t13 * (std * t14))
    t16 = std * t4
    t17 = t10 * (std * t11) + t13 * (std * (mean - upper)) + t16 * (2 * t5)
    t18 = (t9 - t12) ** 2
    t19 = pi * std ** 4 * t18
    t20 = 2 * mean
    t21 = lower * (lower - t20) + t0
    t22 = lower + upper
    t23 = t10 * (t21 + t1) + t13 * (lower * (t20 - lower) - t0 - t1) - std * (2 * (t4 * (t22 - t20) + t2 * t14))
    t24 = 2 * upper
    t25 = mean * (mean - t24)
    t26 = t10 * (mean * (t24 - mean) - t1 - t3) + t13 * (t25 + t1 + t3) + t16 * (2 * t11)
    t27 = -((t2 * t23 + t4 * t26) / t19)
    t28 = mean * (t0 + t1)
    t29 = lower * (lower * (lower - 3 * mean) + 3 * t0 + t1)
    t30 = t4 * (4 * (mean * (mean - t22) + lower * upper)) - t2 * (2 * t21)
    t31 = upper * (t1 + t3)
    t32 = mean * (mean * (mean - 3 * upper) + t1 + 3 * t3)
    t33 = t4 * (t10 * (t31 - t32) + t13 * (t32 - t31) - t16 * (2 * (t25 + t3)))
    t34 = t2 * (t10 * (t28 - t29) + t13 * (t29 - t28) + std * t30) + t33 + pi * std ** 3 * (2 * t18)
    return (
        ((t2 * t15 + t4 * t17 + pi * t1 * t18) / t19, t27),
        (t27, t34 / (pi * std ** 5 * t18)),
    )


def inner(mean, std, u_mean, u_std, v_mean, v_std, lower, upper):
    """g(u, v)."""
    t0 = mean ** 2
    t1 = std ** 2
    t2 = exp((lower * (mean - 0.5 * lower) - 0.5 * t0) / t1)
    t3 = sqrt(2)
    t4 = erf(0.5 * (t3 * (upper - mean) / std))
    t5 = t3 * t4
    t6 = 2 * mean
    t7 = lower - t6
    t8 = std * v_mean
    t9 = v_std * t7 + t8
    t10 = std * v_std
    t11 = u_mean * v_std + u_std * v_mean
    t12 = u_mean * v_mean
    t13 = u_std * v_std
    t14 = t12 + t13
    t15 = lower * (u_mean * t9 + u_std * (v_mean * t7 + t10)) + mean * (mean * t11 - std * t14)
    t16 = t13 * (lower * (lower * (lower - 3 * mean) + 3 * t0) - mean ** 3)
    t17 = std ** 3
    t18 = (std * (t15 + t1 * t11) + t16) / t17
    t19 = lower - mean
    t20 = erf(0.5 * t3 * t19 / std)
    t21 = t3 * t20
    t22 = upper ** 2
    t23 = exp((mean * (upper - 0.5 * mean) - 0.5 * t22) / t1)
    t24 = lower + upper
    t25 = 2 * upper
    t26 = mean * (2 * (v_std * (t24 - mean) + t8)) - lower * (t8 + t25 * v_std)
    t27 = std * u_mean
    t28 = u_std * (t26 - std * upper * v_mean) + t27 * (v_std * (t6 - t24) - 2 * std * v_mean)
    t29 = u_std * (lower * t9 + mean * (mean * v_std - t8)) + t27 * (v_std * t19 + t8)
    t30 = sqrt(pi)
    t31 = t2 * (t5 * t18 - t21 * t18 - 2 * (t23 * t28 + t2 * t29) / t1 / t30)
    t32 = t20 - t4
    t33 = t30 * t32
    t34 = mean - t25
    t35 = v_std * t34
    t36 = mean * (u_mean * (t8 - t35) + u_std * (t10 - v_mean * t34)) - std * (std * t11 + upper * t14)
    t37 = t13 * (mean * (mean * (mean - 3 * upper) + 3 * t22) - upper ** 3)
    t38 = (std * (t36 - t22 * t11) + t37) / t17
    t39 = u_std * (mean * (t35 - t8) + upper * (t8 + upper * v_std)) + t27 * (t8 - v_std * (mean - upper))
    t40 = t31 / t33 + t23 * (t5 * t38 - t21 * t38 - t23 * (2 * t39 / t1) / t30) / t33
    t41 = mean * v_mean
    t42 = t12 + 2 * u_std * v_std
    t43 = t4 * (2 * (u_std * (t41 - t10) - t27 * v_mean)) + std * t20 * t42
    t44 = std * t32
    t45 = t40 + t20 * (t43 / t44) - t4 * ((u_std * t20 * (2 * (t41 + t10)) - std * t4 * t42) / t44)
    return t45 / (t1 * t32)


def lower_index(mean, std, v_mean, v_std, lower, upper):
    """g v."""
    t0 = mean ** 2
    t1 = std ** 2
    t2 = exp((lower * (mean - 0.5 * lower) - 0.5 * t0) / t1)
    t3 = upper ** 2
    t4 = exp((mean * (upper - 0.5 * mean) - 0.5 * t3) / t1)
    t5 = lower + upper
    t6 = 2 * mean
    t7 = t5 - t6
    t8 = mean - lower
    t9 = std * v_mean
    t10 = 2 * (t4 * (v_std * t7 + 2 * std * v_mean) + t2 * (v_std * t8 - t9))
    t11 = sqrt(pi)
    t12 = sqrt(2)
    t13 = t11 * t12
    t14 = lower - mean
    t15 = erf(0.5 * t12 * t14 / std)
    t16 = t13 * t15
    t17 = lower - t6
    t18 = lower * t17 + t0
    t19 = upper - mean
    t20 = erf(0.5 * (t12 * t19 / std))
    t21 = t13 * t20
    t22 = t16 * (v_std * (t18 + t1) + t9 * t14) + t21 * (v_std * (lower * (t6 - lower) - t0 - t1) + t9 * t8)
    t23 = 2 * upper
    t24 = mean - t23
    t25 = t23 - mean
    t26 = mean - upper
    t27 = t16 * (v_std * (mean * t24 + t1 + t3) + t9 * t19) + t21 * (v_std * (mean * t25 - t1 - t3) + t9 * t26)
    t28 = std * t4
    t29 = t2 * (std * t10 - t22) + t4 * (t27 + t28 * (2 * (v_std * t26 - t9)))
    t30 = (t15 - t20) ** 2
    t31 = lower * (v_std * (lower * (lower - 3 * mean) + 3 * t0 + t1) + t9 * t17)
    t32 = std ** 3
    t33 = t31 + mean * (mean * (t9 - mean * v_std) - t1 * v_std) + t32 * v_mean
    t34 = t33 / t32
    t35 = v_std * (4 * (mean * (mean - t5) + lower * upper)) / std + v_mean * (2 * t7)
    t36 = (t4 * t35 + t2 * (v_mean * (2 * t8) - v_std * (2 * t18) / std)) / (t11 * std)
    t37 = t2 * (t12 * t20 * t34 + t36 - t12 * t15 * t34) / t11 + v_std * (2 * t30)
    t38 = mean * (v_std * (mean * (mean - 3 * upper) + t1 + 3 * t3) + t9 * t25)
    t39 = t9 + upper * v_std
    t40 = t38 - std * (std * t39 + t3 * v_mean)
    t41 = upper ** 3 * v_std
    t42 = t16 * (t40 - t41) + t21 * (t41 - t40) + t28 * (2 * (mean * (v_std * t24 - t9) + upper * t39))
    return (
        (t29 + pi * t1 * v_mean * t30) / (pi * std ** 4 * t30),
        (t37 - t4 * (t42 / (t11 * t32)) / t11) / (t1 * t30),
    )


def cubic(mean, std, u_mean, u_std, v_mean, v_std, lower, upper):
    """The Amari–Chentsov tensor T(u, v, ·)."""
    t0 = mean ** 2
    t1 = std ** 2
    t2 = (lower * (mean - 0.5 * lower) - 0.5 * t0) / t1
    t3 = exp(t2)
    t4 = 2 * mean
    t5 = t4 * v_mean
    t6 = 2 * std
    t7 = t6 * v_std
    t8 = t3 * ((lower * v_mean - 0.5 * t5 - t2 * t7) / t1)
    t9 = upper - 0.5 * mean
    t10 = upper ** 2
    t11 = (mean * t9 - 0.5 * t10) / t1
    t12 = exp(t11)
    t13 = lower + upper - t4
    t14 = u_std * t13 + t6 * u_mean
    t15 = mean - lower
    t16 = std * u_mean
    t17 = u_std * t15 - t16
    t18 = 2 * (t12 * t14 + t3 * t17)
    t19 = sqrt(pi)
    t20 = sqrt(2)
    t21 = t19 * t20
    t22 = 0.5 * t20
    t23 = lower - mean
    t24 = t22 * t23 / std
    t25 = erf(t24)
    t26 = t21 * t25
    t27 = lower * (lower - t4) + t0 + t1
    t28 = u_std * t27 + t16 * t23
    t29 = upper - mean
    t30 = t20 * t29 / std
    t31 = erf(0.5 * t30)
    t32 = t21 * t31
    t33 = u_std * (lower * (t4 - lower) - t0 - t1) + t16 * t15
    t34 = std * t18 - (t26 * t28 + t32 * t33)
    t35 = t12 * ((v_mean * t9 + mean * -(0.5 * v_mean) - t11 * t7) / t1)
    t36 = 2 * v_mean
    t37 = -t36
    t38 = u_std * v_mean
    t39 = v_std * u_mean
    t40 = t38 - t39
    t41 = t35 * t14 + t12 * (u_std * t37 + 2 * v_std * u_mean) + (t8 * t17 + t3 * t40)
    t42 = 2 / t19
    t43 = t42 * t3
    t44 = -v_mean
    t45 = t43 * ((t22 * t44 - t24 * v_std) / std)
    t46 = t21 * t45
    t47 = t16 * t44
    t48 = t46 * t28 + t26 * (u_std * (lower * t37 + t5 + t7) + (t39 * t23 + t47))
    t49 = t42 * t12
    t50 = t49 * (0.5 * ((t20 * t44 - t30 * v_std) / std))
    t51 = t21 * t50
    t52 = t16 * v_mean
    t53 = t51 * t33 + t32 * (u_std * (lower * t36 - t5 - t7) + (t39 * t15 + t52))
    t54 = 2 * upper
    t55 = mean - t54
    t56 = mean * t55 + t1 + t10
    t57 = u_std * t56 + t16 * t29
    t58 = t54 - mean
    t59 = mean - upper
    t60 = u_std * (mean * t58 - t1 - t10) + t16 * t59
    t61 = std * t12
    t62 = 2 * (u_std * t59 - t16)
    t63 = t26 * t57 + t32 * t60 + t61 * t62
    t64 = mean * v_mean
    t65 = t46 * t57 + t26 * (u_std * (v_mean * t55 + t64 + t7) + (t39 * t29 + t47))
    t66 = t32 * (u_std * (v_mean * t58 + mean * t44 - t7) + (t39 * t59 + t52))
    t67 = v_std * t12 + std * t35
    t68 = t35 * t63 + t12 * (t65 + (t51 * t60 + t66) + (t67 * t62 + t61 * (2 * t40)))
    t69 = t8 * t34 + t3 * (v_std * t18 + std * (2 * t41) - (t48 + t53)) + t68
    t70 = pi * t7
    t71 = t25 - t31
    t72 = t71 ** 2
    t73 = pi * t1
    t74 = t73 * u_mean
    t75 = t45 - t50
    t76 = 2 * t71 * t75
    t77 = t73 * t72
    t78 = (t3 * t34 + t12 * t63 + t74 * t72) / t77 * (t70 * t72 + t73 * t76)
    t79 = (t69 + (t70 * u_mean * t72 + t74 * t76) - t78) / t77
    t80 = 4 * v_mean
    t81 = 4 * u_mean * v_std
    t82 = t19 * t71
    t83 = std * v_mean
    t84 = 2 * t23
    t85 = t16 * v_std
    t86 = t20 * ((u_std * (v_std * (3 * t27) + t83 * t84) + t85 * t84) / t1)
    t87 = u_std * (v_std * (6 * t13) / std + 8 * v_mean) + 8 * u_mean * v_std
    t88 = t3 * (u_std * (v_std * (6 * t23) / std + t80) + t81) / t82 + t86 - t12 * t87 / t82
    t89 = 2 * t29
    t90 = t20 * ((u_std * (v_std * (3 * t56) + t83 * t89) + t85 * t89) / t1)
    t91 = t12 * (u_std * (v_std * (6 * t29) / std + t80) + t81) / t82 - t90
    t92 = 2 * (u_mean * v_std + t38)
    t93 = (t3 * t88 / t19 + t12 * t91 / t19 + t31 * t92 - t25 * t92) / (std ** 3 * t71)
    t94 = std * u_std
    t95 = mean * (u_mean * (v_std * t59 - t83) + t94 * v_std) - t94 * (t83 + upper * v_std)
    t96 = t19 * t1
    t97 = mean * t59 + t1
    t98 = t97 - t10
    t99 = upper * (t1 + t10)
    t100 = t0 - t1
    t101 = t10 - t100
    t102 = u_std * (mean * t98 + t99) + t16 * t101
    t103 = t10 - t97
    t104 = t100 - t10
    t105 = u_std * (mean * t103 - t99) + t16 * t104
    t106 = mean * u_std
    t107 = t106 - t16
    t108 = 2 * (mean * t107 - upper * (t16 + u_std * upper))
    t109 = t96 * t71
    t110 = (t26 * t102 + t32 * t105 + t61 * t108) / t109
    t111 = 2 * (mean * u_mean + t94)
    t112 = lower * t23 + t1
    t113 = t0 + t1
    t114 = mean * t113
    t115 = lower ** 2 + t1
    t116 = t115 - t0
    t117 = u_std * (lower * (t112 - t0) + t114) + t16 * t116
    t118 = t0 - t115
    t119 = u_std * (lower * (t0 - t112) - t114) + t16 * t118
    t120 = lower + t4 + upper
    t121 = u_std * (2 * (t0 - lower * upper)) - t16 * t120
    t122 = t16 - t106
    t123 = lower * (lower * u_std + t16) + mean * t122
    t124 = 2 * (t12 * t121 + t3 * t123)
    t125 = (t26 * t117 + t32 * t119 + std * t124) / t109
    t126 = (t12 * t110 / t19 + t25 * t111 - t3 * t125 / t19 - t31 * t111) / t71
    t127 = lower * t44 + t7
    t128 = v_mean * t113 + mean * (t5 + t7)
    t129 = t16 * (t7 - t5)
    t130 = t26 * (u_std * (lower * (t127 - t5) + t128) + (t39 * t116 + t129))
    t131 = t16 * (t5 - t7)
    t132 = t32 * (u_std * (lower * (t5 - t127) - t128) + (t39 * t118 + t131))
    t133 = v_mean * u_std
    t134 = t8 * t123 + t3 * (lower * t39 + (v_mean * t122 + mean * (t39 - t133)))
    t135 = t35 * t121 + t12 * (u_std * (2 * t5) - (t39 * t120 + t16 * t36)) + t134
    t136 = t46 * t117 + t130 + (t51 * t119 + t132) + (v_std * t124 + std * (2 * t135))
    t137 = t19 * t7 * t71 + t96 * t75
    t138 = v_mean * t59 + t64 + t7
    t139 = upper * t7
    t140 = u_std * (v_mean * t98 + mean * t138 + t139) + (t39 * t101 + t129)
    t141 = u_std * (v_mean * t103 + mean * -t138 - t139) + (t39 * t104 + t131)
    t142 = t67 * t108 + t61 * (2 * (v_mean * t107 + mean * (t133 - t39) - upper * t39))
    t143 = t46 * t102 + t26 * t140 + (t51 * t105 + t32 * t141) + t142 - t110 * t137
    t144 = (t35 * t110 + t12 * (t143 / t109)) / t19 + (t45 * t111 + t25 * (2 * (v_mean * u_mean + v_std * u_std)))
    t145 = t31 * (2 * (u_mean * v_mean + u_std * v_std)) + t126 * t75 + ((t8 * t125 + t3 * ((t136 - t125 * t137) / t109)) / t19 - t144)
    t146 = -((t20 * t12 * (2 * t95) + t96 * t145) / t109) * -(-(0.5 / t1 * t6) / t1)
    t147 = std ** 4
    t148 = t19 * mean
    t149 = t43 * (-t24 / std)
    t150 = t49 * (0.5 * (-t30 / std))
    t151 = t149 - t150
    t152 = t12 - t3
    t153 = t20 * std
    t154 = t12 * (-(t11 * t6) / t1)
    t155 = t3 * (-(t2 * t6) / t1)
    t156 = t19 * t151
    t157 = t148 * t151 + (t20 * t152 + t153 * (t154 - t155)) - (t148 * t71 + t153 * t152) / t82 * t156
    t158 = 2 * (u_std * (3 * mean * v_std - t83) - t85) / t147 * (t157 / t82)
    t159 = t19 * t25
    t160 = mean + upper
    t161 = lower + mean
    t162 = t12 * t160 - t3 * t161
    t163 = t19 * t149 * t113 + t159 * t6 + (t20 * t162 + t153 * (t154 * t160 - t155 * t161))
    t164 = t19 * t31
    t165 = t163 - (t19 * t150 * t113 + t164 * t6) - (t159 * t113 + t153 * t162 - t164 * t113) / t82 * t156
    return (
        t79 * (1 / t1) - t93,
        t79 * (-(mean / t1 * t6) / t1) + t146 - (t158 + -(3 * u_std * v_std / t147) * (t165 / t82)),
    )


def raise_index(mean, std, w_mean, w_std, lower, upper):
    """g⁻¹ w."""
    t0 = mean ** 2
    t1 = std ** 2
    t2 = exp((lower * (mean - 0.5 * lower) - 0.5 * t0) / t1)
    t3 = sqrt(2)
    t4 = sqrt(pi) * t3
    t5 = lower - mean
    t6 = erf(0.5 * t3 * t5 / std)
    t7 = t4 * t6
    t8 = mean * (t0 + t1)
    t9 = lower * (lower * (lower - 3 * mean) + 3 * t0 + t1)
    t10 = upper - mean
    t11 = erf(0.5 * (t3 * t10 / std))
    t12 = t4 * t11
    t13 = upper ** 2
    t14 = exp((mean * (upper - 0.5 * mean) - 0.5 * t13) / t1)
    t15 = lower + upper
    t16 = 2 * mean
    t17 = lower * (lower - t16) + t0
    t18 = t14 * (4 * (mean * (mean - t15) + lower * upper)) - t2 * (2 * t17)
    t19 = upper * (t1 + t13)
    t20 = mean * (mean * (mean - 3 * upper) + t1 + 3 * t13)
    t21 = std * t14
    t22 = 2 * upper
    t23 = mean * (mean - t22)
    t24 = t14 * (t7 * (t19 - t20) + t12 * (t20 - t19) - t21 * (2 * (t23 + t13)))
    t25 = (t6 - t11) ** 2
    t26 = t2 * (t7 * (t8 - t9) + t12 * (t9 - t8) + std * t18) + t24 + pi * std ** 3 * (2 * t25)
    t27 = t26 / (pi * std ** 5 * t25)
    t28 = mean - lower
    t29 = t7 * (t17 + t1) + t12 * (lower * (t16 - lower) - t0 - t1) - std * (2 * (t14 * (t15 - t16) + t2 * t28))
    t30 = t7 * (mean * (t22 - mean) - t1 - t13) + t12 * (t23 + t1 + t13) + t21 * (2 * t10)
    t31 = pi * std ** 4 * t25
    t32 = -((t2 * t29 + t14 * t30) / t31)
    t33 = 2 * std
    t34 = t7 * (std * t5) + t12 * (std * t28) - std * (2 * (t14 * t33 + t2 * -std))
    t35 = t14 * (t7 * (std * (mean - upper)) + t12 * (std * t10) + t21 * t33)
    t36 = -((t2 * t34 + t35 + pi * t1 * -t25) / t31)
    t37 = t36 * t27 - t32 * t32
    return ((t27 * w_mean - t32 * w_std) / t37, (t36 * w_std - t32 * w_mean) / t37)


def connection(mean, std, u_mean, u_std, v_mean, v_std, weight, lower, upper):
    """Γ⁽ᵅ⁾(u, v) with α = weight: a geodesic's acceleration is −Γ(v, v)."""
    t0 = mean ** 2
    t1 = std ** 2
    t2 = (lower * (mean - 0.5 * lower) - 0.5 * t0) / t1
    t3 = exp(t2)
    t4 = 2 * mean
    t5 = t4 * v_mean
    t6 = 2 * std
    t7 = t6 * v_std
    t8 = t3 * ((lower * v_mean - 0.5 * t5 - t2 * t7) / t1)
    t9 = upper - 0.5 * mean
    t10 = upper ** 2
    t11 = (mean * t9 - 0.5 * t10) / t1
    t12 = exp(t11)
    t13 = lower + upper
    t14 = t13 - t4
    t15 = u_std * t14 + t6 * u_mean
    t16 = mean - lower
    t17 = std * u_mean
    t18 = u_std * t16 - t17
    t19 = 2 * (t12 * t15 + t3 * t18)
    t20 = sqrt(pi)
    t21 = sqrt(2)
    t22 = t20 * t21
    t23 = 0.5 * t21
    t24 = lower - mean
    t25 = t23 * t24 / std
    t26 = erf(t25)
    t27 = t22 * t26
    t28 = lower * (lower - t4) + t0
    t29 = t28 + t1
    t30 = u_std * t29 + t17 * t24
    t31 = upper - mean
    t32 = t21 * t31 / std
    t33 = erf(0.5 * t32)
    t34 = t22 * t33
    t35 = lower * (t4 - lower) - t0 - t1
    t36 = u_std * t35 + t17 * t16
    t37 = std * t19 - (t27 * t30 + t34 * t36)
    t38 = t12 * ((v_mean * t9 + mean * -(0.5 * v_mean) - t11 * t7) / t1)
    t39 = 2 * v_mean
    t40 = -t39
    t41 = u_std * v_mean
    t42 = v_std * u_mean
    t43 = t41 - t42
    t44 = t38 * t15 + t12 * (u_std * t40 + 2 * v_std * u_mean) + (t8 * t18 + t3 * t43)
    t45 = 2 / t20
    t46 = t45 * t3
    t47 = -v_mean
    t48 = t46 * ((t23 * t47 - t25 * v_std) / std)
    t49 = t22 * t48
    t50 = t17 * t47
    t51 = t49 * t30 + t27 * (u_std * (lower * t40 + t5 + t7) + (t42 * t24 + t50))
    t52 = t45 * t12
    t53 = t52 * (0.5 * ((t21 * t47 - t32 * v_std) / std))
    t54 = t22 * t53
    t55 = t17 * v_mean
    t56 = t54 * t36 + t34 * (u_std * (lower * t39 - t5 - t7) + (t42 * t16 + t55))
    t57 = 2 * upper
    t58 = mean - t57
    t59 = mean * t58
    t60 = t59 + t1 + t10
    t61 = u_std * t60 + t17 * t31
    t62 = t57 - mean
    t63 = mean * t62 - t1 - t10
    t64 = mean - upper
    t65 = u_std * t63 + t17 * t64
    t66 = std * t12
    t67 = 2 * (u_std * t64 - t17)
    t68 = t27 * t61 + t34 * t65 + t66 * t67
    t69 = mean * v_mean
    t70 = t49 * t61 + t27 * (u_std * (v_mean * t58 + t69 + t7) + (t42 * t31 + t50))
    t71 = t34 * (u_std * (v_mean * t62 + mean * t47 - t7) + (t42 * t64 + t55))
    t72 = v_std * t12 + std * t38
    t73 = t38 * t68 + t12 * (t70 + (t54 * t65 + t71) + (t72 * t67 + t66 * (2 * t43)))
    t74 = t8 * t37 + t3 * (v_std * t19 + std * (2 * t44) - (t51 + t56)) + t73
    t75 = pi * t7
    t76 = t26 - t33
    t77 = t76 ** 2
    t78 = pi * t1
    t79 = t78 * u_mean
    t80 = t48 - t53
    t81 = 2 * t76 * t80
    t82 = t78 * t77
    t83 = (t3 * t37 + t12 * t68 + t79 * t77) / t82 * (t75 * t77 + t78 * t81)
    t84 = (t74 + (t75 * u_mean * t77 + t79 * t81) - t83) / t82
    t85 = 4 * v_mean
    t86 = 4 * u_mean * v_std
    t87 = t20 * t76
    t88 = std * v_mean
    t89 = 2 * t24
    t90 = t17 * v_std
    t91 = t21 * ((u_std * (v_std * (3 * t29) + t88 * t89) + t90 * t89) / t1)
    t92 = u_std * (v_std * (6 * t14) / std + 8 * v_mean) + 8 * u_mean * v_std
    t93 = t3 * (u_std * (v_std * (6 * t24) / std + t85) + t86) / t87 + t91 - t12 * t92 / t87
    t94 = 2 * t31
    t95 = t21 * ((u_std * (v_std * (3 * t60) + t88 * t94) + t90 * t94) / t1)
    t96 = t12 * (u_std * (v_std * (6 * t31) / std + t85) + t86) / t87 - t95
    t97 = 2 * (u_mean * v_std + t41)
    t98 = std ** 3
    t99 = (t3 * t93 / t20 + t12 * t96 / t20 + t33 * t97 - t26 * t97) / (t98 * t76)
    t100 = t84 * (1 / t1) - t99
    t101 = t100 * t3
    t102 = t21 * t26
    t103 = 1 - weight
    t104 = lower * t103
    t105 = weight - 1
    t106 = 3 * t105
    t107 = 3 * t103
    t108 = t1 * t103
    t109 = t0 * t105
    t110 = t1 * t105
    t111 = lower * (lower * (t104 + mean * t106) + t0 * t107 + t108) + mean * (t109 + t110)
    t112 = 0.5 * t111 / t1
    t113 = mean - t13
    t114 = lower * upper
    t115 = 2 * (mean * (weight * t113 + lower + upper - mean) + t114 * t105)
    t116 = 2 * t105
    t117 = lower * (t104 + mean * t116) + t0 * t103
    t118 = t20 * std
    t119 = t21 * t33
    t120 = t101 * (t102 * t112 + (t12 * t115 + t3 * t117) / t118 - t119 * t112)
    t121 = t20 * t98 * t77
    t122 = t12 * t100
    t123 = mean * t103
    t124 = t10 * t105
    t125 = mean * (mean * (t123 + upper * t106) + t108 + t10 * t107) + upper * (t110 + t124)
    t126 = 0.5 * t125 / t1
    t127 = mean * (t123 + upper * t116)
    t128 = t10 * t103
    t129 = t122 * (t102 * t126 + t12 * (t127 + t128) / t118 - t119 * t126) / t121
    t130 = t33 ** 2
    t131 = t3 * (t27 * t29 + t34 * t35 - std * (2 * (t12 * t14 + t3 * t16)))
    t132 = std ** 4
    t133 = pi * t132 * t77
    t134 = -((t131 + t12 * (t27 * t63 + t34 * t60 + t66 * t94)) / t133)
    t135 = std * u_std
    t136 = mean * (u_mean * (v_std * t64 - t88) + t135 * v_std) - t135 * (t88 + upper * v_std)
    t137 = t20 * t1
    t138 = mean * t64 + t1
    t139 = t138 - t10
    t140 = upper * (t1 + t10)
    t141 = t0 - t1
    t142 = t10 - t141
    t143 = u_std * (mean * t139 + t140) + t17 * t142
    t144 = t10 - t138
    t145 = t141 - t10
    t146 = u_std * (mean * t144 - t140) + t17 * t145
    t147 = mean * u_std
    t148 = t147 - t17
    t149 = 2 * (mean * t148 - upper * (t17 + u_std * upper))
    t150 = t137 * t76
    t151 = (t27 * t143 + t34 * t146 + t66 * t149) / t150
    t152 = 2 * (mean * u_mean + t135)
    t153 = lower * t24 + t1
    t154 = t0 + t1
    t155 = mean * t154
    t156 = lower ** 2 + t1
    t157 = t156 - t0
    t158 = u_std * (lower * (t153 - t0) + t155) + t17 * t157
    t159 = t0 - t156
    t160 = u_std * (lower * (t0 - t153) - t155) + t17 * t159
    t161 = lower + t4 + upper
    t162 = u_std * (2 * (t0 - t114)) - t17 * t161
    t163 = t17 - t147
    t164 = lower * (lower * u_std + t17) + mean * t163
    t165 = 2 * (t12 * t162 + t3 * t164)
    t166 = (t27 * t158 + t34 * t160 + std * t165) / t150
    t167 = (t12 * t151 / t20 + t26 * t152 - t3 * t166 / t20 - t33 * t152) / t76
    t168 = lower * t47 + t7
    t169 = v_mean * t154 + mean * (t5 + t7)
    t170 = t17 * (t7 - t5)
    t171 = t27 * (u_std * (lower * (t168 - t5) + t169) + (t42 * t157 + t170))
    t172 = t17 * (t5 - t7)
    t173 = t34 * (u_std * (lower * (t5 - t168) - t169) + (t42 * t159 + t172))
    t174 = v_mean * u_std
    t175 = t8 * t164 + t3 * (lower * t42 + (v_mean * t163 + mean * (t42 - t174)))
    t176 = t38 * t162 + t12 * (u_std * (2 * t5) - (t42 * t161 + t17 * t39)) + t175
    t177 = t49 * t158 + t171 + (t54 * t160 + t173) + (v_std * t165 + std * (2 * t176))
    t178 = t20 * t7 * t76 + t137 * t80
    t179 = v_mean * t64 + t69 + t7
    t180 = upper * t7
    t181 = u_std * (v_mean * t139 + mean * t179 + t180) + (t42 * t142 + t170)
    t182 = u_std * (v_mean * t144 + mean * -t179 - t180) + (t42 * t145 + t172)
    t183 = t72 * t149 + t66 * (2 * (v_mean * t148 + mean * (t174 - t42) - upper * t42))
    t184 = t49 * t143 + t27 * t181 + (t54 * t146 + t34 * t182) + t183 - t151 * t178
    t185 = (t38 * t151 + t12 * (t184 / t150)) / t20 + (t48 * t152 + t26 * (2 * (v_mean * u_mean + v_std * u_std)))
    t186 = t33 * (2 * (u_mean * v_mean + u_std * v_std)) + t167 * t80 + ((t8 * t166 + t3 * ((t177 - t166 * t178) / t150)) / t20 - t185)
    t187 = -((t21 * t12 * (2 * t136) + t137 * t186) / t150) * -(-(0.5 / t1 * t6) / t1)
    t188 = 3 * mean
    t189 = t20 * mean
    t190 = t46 * (-t25 / std)
    t191 = t52 * (0.5 * (-t32 / std))
    t192 = t190 - t191
    t193 = t12 - t3
    t194 = t21 * std
    t195 = t12 * (-(t11 * t6) / t1)
    t196 = t3 * (-(t2 * t6) / t1)
    t197 = t20 * t192
    t198 = t189 * t192 + (t21 * t193 + t194 * (t195 - t196)) - (t189 * t76 + t194 * t193) / t87 * t197
    t199 = t20 * t26
    t200 = mean + upper
    t201 = lower + mean
    t202 = t12 * t200 - t3 * t201
    t203 = t20 * t190 * t154 + t199 * t6 + (t21 * t202 + t194 * (t195 * t200 - t196 * t201))
    t204 = t20 * t33
    t205 = t203 - (t20 * t191 * t154 + t204 * t6) - (t199 * t154 + t194 * t202 - t204 * t154) / t87 * t197
    t206 = 2 * (u_std * (t188 * v_std - t88) - t90) / t132 * (t198 / t87) + -(3 * u_std * v_std / t132) * (t205 / t87)
    t207 = t84 * (-(mean / t1 * t6) / t1) + t187 - t206
    t208 = t134 * t207
    t209 = t120 / t121 + t129 + t130 * (t100 * t105 / t1 + t208 * (0.5 * t103)) / t77
    t210 = t1 * t208
    t211 = 2 * t103
    t212 = t26 * (t210 * t105 + t100 * t211) + t33 * (t210 * t211 + t100 * (4 * t105))
    t213 = lower * (lower * (lower - t188) + 3 * t0 + t1)
    t214 = t27 * (t155 - t213) + t34 * (t213 - t155) + std * (t12 * (4 * (mean * t113 + t114)) - t3 * (2 * t28))
    t215 = mean * (mean * (mean - 3 * upper) + t1 + 3 * t10)
    t216 = t27 * (t140 - t215) + t34 * (t215 - t140) - t66 * (2 * (t59 + t10))
    t217 = (t3 * t214 + t12 * t216 + pi * t98 * (2 * t77)) / (pi * std ** 5 * t77)
    t218 = t27 * (std * t24) + t34 * (std * t16) - std * (2 * (t12 * t6 + t3 * -std))
    t219 = t3 * t218 + t12 * (t27 * (std * t64) + t34 * (std * t31) + t66 * t6)
    t220 = -((t219 + t78 * -t77) / t133)
    t221 = t134 * t134 - t220 * t217
    t222 = t27 * (lower * (lower * t105 + mean * t211) + t109 + t110) + t34 * (t117 + t108)
    t223 = mean * t105
    t224 = t12 * (t4 - (weight * (t4 - t13) + lower + upper)) + t3 * (t104 + t223)
    t225 = t137 * t77
    t226 = t220 * t207
    t227 = 0.5 * t105
    t228 = t101 * (0.5 * (t222 - std * (2 * t224)) / t137) / t225 + t26 * t226 * (t26 * t227 + t33 * t103) / t77
    t229 = t27 * (mean * (t223 + upper * t211) + t110 + t124) + t34 * (t127 + t108 + t128)
    t230 = t122 * (0.5 * (t229 + t66 * (2 * (t223 + upper * t103))) / t137) / t225
    t231 = t228 + t130 * t226 * t227 / t77 + t134 * t99 - t230 - t220 * t206
    return (
        (t209 + t134 * t206 - t26 * (0.5 * t212 / t1) / t77 - t217 * t99) / t221,
        t231 / t221,
    )


def scalar_curvature(mean, std, lower, upper):
    """The scalar curvature of the Levi-Civita connection."""
    t0 = mean ** 2
    t1 = std ** 2
    t2 = (lower * (mean - 0.5 * lower) - 0.5 * t0) / t1
    t3 = exp(t2)
    t4 = sqrt(pi)
    t5 = sqrt(2)
    t6 = t4 * t5
    t7 = 0.5 * t5
    t8 = lower - mean
    t9 = t7 * t8 / std
    t10 = erf(t9)
    t11 = t6 * t10
    t12 = 2 * mean
    t13 = lower * (lower - t12) + t0
    t14 = t13 + t1
    t15 = upper - mean
    t16 = t5 * t15 / std
    t17 = erf(0.5 * t16)
    t18 = t6 * t17
    t19 = lower * (t12 - lower) - t0 - t1
    t20 = t11 * t14 + t18 * t19
    t21 = upper - 0.5 * mean
    t22 = upper ** 2
    t23 = (mean * t21 - 0.5 * t22) / t1
    t24 = exp(t23)
    t25 = lower + upper
    t26 = t25 - t12
    t27 = mean - lower
    t28 = 2 * (t24 * t26 + t3 * t27)
    t29 = std * t28
    t30 = t20 - t29
    t31 = 2 * upper
    t32 = mean * (t31 - mean) - t1 - t22
    t33 = mean * (mean - t31)
    t34 = t33 + t1 + t22
    t35 = std * t24
    t36 = 2 * t15
    t37 = t11 * t32 + t18 * t34 + t35 * t36
    t38 = t3 * t30 + t24 * t37
    t39 = std ** 4
    t40 = pi * t39
    t41 = t10 - t17
    t42 = t41 ** 2
    t43 = t40 * t42
    t44 = -(t38 / t43)
    t45 = t44 * t44
    t46 = std * t8
    t47 = std * t27
    t48 = t11 * t46 + t18 * t47
    t49 = 2 * std
    t50 = -std
    t51 = 2 * (t24 * t49 + t3 * t50)
    t52 = std * t51
    t53 = mean - upper
    t54 = std * t53
    t55 = std * t15
    t56 = pi * t1
    t57 = t3 * (t48 - t52) + t24 * (t11 * t54 + t18 * t55 + t35 * t49) + t56 * -t42
    t58 = -(t57 / t43)
    t59 = t0 + t1
    t60 = mean * t59
    t61 = lower * (lower * (lower - 3 * mean) + 3 * t0 + t1)
    t62 = t60 - t61
    t63 = t61 - t60
    t64 = lower * upper
    t65 = t11 * t62 + t18 * t63 + std * (t24 * (4 * (mean * (mean - t25) + t64)) - t3 * (2 * t13))
    t66 = upper * (t1 + t22)
    t67 = mean * (mean * (mean - 3 * upper) + t1 + 3 * t22)
    t68 = t66 - t67
    t69 = t67 - t66
    t70 = t35 * (2 * (t33 + t22))
    t71 = std ** 3
    t72 = pi * t71
    t73 = t3 * t65 + t24 * (t11 * t68 + t18 * t69 - t70) + t72 * (2 * t42)
    t74 = pi * std ** 5
    t75 = t74 * t42
    t76 = t58 * (t73 / t75)
    t77 = t45 - t76
    t78 = t43 * t77
    t79 = -(t38 / t78)
    t80 = t40 * t10
    t81 = t74 * t10
    t82 = t3 * (t8 / t1)
    t83 = t52 - t48
    t84 = t24 * ((t21 + -0.5 * mean) / t1)
    t85 = 2 / t4
    t86 = t85 * t3
    t87 = t86 * (-t7 / std)
    t88 = t6 * t87
    t89 = t11 * t50
    t90 = t85 * t24
    t91 = t90 * (0.5 * (-t5 / std))
    t92 = t6 * t91
    t93 = t18 * std
    t94 = std * (2 * (t84 * t49 + t82 * t50)) - (t88 * t46 + t89 + (t92 * t47 + t93))
    t95 = 2 * t50
    t96 = t35 * t95
    t97 = t11 * t55 + t18 * t54 + t96
    t98 = std * t84
    t99 = t84 * t97 + t24 * (t88 * t55 + t89 + (t92 * t54 + t93) + t98 * t95)
    t100 = 2 * t41
    t101 = t87 - t91
    t102 = t56 * (t100 * t101)
    t103 = t56 * t42
    t104 = (t3 * t83 + t24 * t97 + t103) / t103
    t105 = (t82 * t83 + t3 * t94 + t99 + t102 - t104 * t102) / t103
    t106 = -(mean / t1 * t49) / t1
    t107 = t5 * t24
    t108 = mean * t50
    t109 = t4 * t1
    t110 = 2 * t17
    t111 = t0 - t1
    t112 = t22 - t111
    t113 = std * t112
    t114 = t111 - t22
    t115 = std * t114
    t116 = 2 * (t108 - upper * std)
    t117 = t109 * t41
    t118 = (t11 * t113 + t18 * t115 + t35 * t116) / t117
    t119 = lower ** 2 + t1
    t120 = t119 - t0
    t121 = std * t120
    t122 = t0 - t119
    t123 = std * t122
    t124 = lower + t12 + upper
    t125 = -(std * t124)
    t126 = mean * std
    t127 = lower * std + t126
    t128 = 2 * (t24 * t125 + t3 * t127)
    t129 = (t11 * t121 + t18 * t123 + std * t128) / t117
    t130 = (t24 * t118 / t4 + t10 * t12 - t3 * t129 / t4 - t17 * t12) / t41
    t131 = t11 * (std * -t12)
    t132 = t18 * (std * t12)
    t133 = -t49
    t134 = t88 * t121 + t131 + (t92 * t123 + t132) + std * (2 * (t84 * t125 + t24 * t133 + (t82 * t127 + t3 * std)))
    t135 = t109 * t101
    t136 = t88 * t113 + t131 + (t92 * t115 + t132) + (t98 * t116 + t96) - t118 * t135
    t137 = 2 * t10
    t138 = (t82 * t129 + t3 * ((t134 - t129 * t135) / t117)) / t4 - ((t84 * t118 + t24 * (t136 / t117)) / t4 + (t87 * t12 + t137))
    t139 = -((t107 * (2 * t108) + t109 * (t110 + t130 * t101 + t138)) / t117)
    t140 = -(-(0.5 / t1 * t49) / t1)
    t141 = t105 * t106 + t139 * t140
    t142 = t58 * t141
    t143 = t10 - t110
    t144 = t17 ** 2
    t145 = 1 / t1
    t146 = t105 * t145
    t147 = t24 * t146
    t148 = t147 * t37
    t149 = t146 * t3
    t150 = t149 * t30
    t151 = -((t80 * t142 * t143 + t40 * t142 * t144 + t148 + t150) / t78)
    t152 = t3 * (-(t2 * t49) / t1)
    t153 = t29 - t20
    t154 = t24 * (-(t23 * t49) / t1)
    t155 = t86 * (-t9 / std)
    t156 = t6 * t155
    t157 = t11 * t49
    t158 = t90 * (0.5 * (-t16 / std))
    t159 = t6 * t158
    t160 = t18 * t133
    t161 = t28 + std * (2 * (t154 * t26 + t152 * t27)) - (t156 * t14 + t157 + (t159 * t19 + t160))
    t162 = 2 * t53
    t163 = t11 * t34 + t18 * t32 + t35 * t162
    t164 = t24 + std * t154
    t165 = t154 * t163 + t24 * (t156 * t34 + t157 + (t159 * t32 + t160) + t164 * t162)
    t166 = t155 - t158
    t167 = pi * t49 * t42 + t56 * (t100 * t166)
    t168 = t152 * t153 + t3 * t161 + t165 - (t3 * t153 + t24 * t163) / t103 * t167
    t169 = t168 / t103
    t170 = t4 * t41
    t171 = t3 * (6 * t8 / std) / t170 + t5 * (3 * t14 / t1) - t24 * (6 * t26 / std) / t170
    t172 = t3 * t171 / t4 + t24 * (t24 * (6 * t15 / std) / t170 - t5 * (3 * t34 / t1)) / t4
    t173 = t71 * t41
    t174 = t169 * t145 - t172 / t173
    t175 = t174 * t3
    t176 = t11 * t63 + t18 * t62 + std * (2 * (t24 * (2 * (mean * (t25 - mean) - t64)) + t3 * t13))
    t177 = t24 * t174
    t178 = t11 * t69 + t18 * t68 + t70
    t179 = mean * t53
    t180 = t179 + t1
    t181 = mean * (t180 - t22) + t66
    t182 = mean * (t22 - t180) - t66
    t183 = 2 * (mean * mean - upper * upper)
    t184 = (t11 * t181 + t18 * t182 + t35 * t183) / t117
    t185 = lower * t8 + t1
    t186 = lower * (t185 - t0) + t60
    t187 = lower * (t0 - t185) - t60
    t188 = 2 * (t0 - t64)
    t189 = -mean
    t190 = lower * lower + mean * t189
    t191 = 2 * (t24 * t188 + t3 * t190)
    t192 = (t11 * t186 + t18 * t187 + std * t191) / t117
    t193 = (t24 * t184 / t4 + t10 * t49 - t3 * t192 / t4 - t17 * t49) / t41 * t166
    t194 = mean * t49
    t195 = t156 * t186 + t11 * (lower * t49 + t194) + (t159 * t187 + t18 * (lower * t133 - t194))
    t196 = t4 * t49 * t41 + t109 * t166
    t197 = t195 + (t191 + std * (2 * (t154 * t188 + t152 * t190))) - t192 * t196
    t198 = upper * t49
    t199 = t156 * t181 + t11 * (t194 + t198) + (t159 * t182 + t18 * (mean * t133 - t198))
    t200 = (t154 * t184 + t24 * ((t199 + t164 * t183 - t184 * t196) / t117)) / t4
    t201 = (t152 * t192 + t3 * (t197 / t117)) / t4 - (t200 + (t155 * t49 + t137))
    t202 = (t107 * (2 * (t126 - std * upper)) + t109 * (t110 + t193 + t201)) / t117
    t203 = t4 * mean
    t204 = t24 - t3
    t205 = t5 * std
    t206 = t4 * t166
    t207 = t203 * t166 + (t5 * t204 + t205 * (t154 - t152)) - (t203 * t41 + t205 * t204) / t170 * t206
    t208 = t207 / t170
    t209 = t4 * t10
    t210 = mean + upper
    t211 = lower + mean
    t212 = t3 * t211
    t213 = t24 * t210 - t212
    t214 = t4 * t155 * t59 + t209 * t49 + (t5 * t213 + t205 * (t154 * t210 - t152 * t211))
    t215 = t4 * t17
    t216 = t214 - (t4 * t158 * t59 + t215 * t49) - (t209 * t59 + t205 * t213 - t215 * t59) / t170 * t206
    t217 = t169 * t106 + -t202 * t140 - (6 * mean / t39 * t208 + -(3 / t39) * (t216 / t170))
    t218 = t175 * t176 + t177 * t178 + t72 * (t42 * (t1 * (t44 * t217) - 2 * t174))
    t219 = t75 * t77
    t220 = t218 / t219
    t221 = t151 * t220
    t222 = t77 ** 2
    t223 = t74 * t221 * t144
    t224 = t51 + std * (2 * (t154 * t49 + 2 * t24 + (t152 * t50 - t3))) - (t156 * t46 + t11 * t8 + (t159 * t47 + t18 * t27))
    t225 = t156 * t55 + t11 * t15 + (t159 * t54 + t18 * t53) + (t164 * t95 + -2 * t35)
    t226 = t152 * t83 + t3 * t224 + (t154 * t97 + t24 * t225) + t167 - t104 * t167
    t227 = t226 / t103
    t228 = std * t49
    t229 = std * t133
    t230 = t156 * t121 + t11 * (t120 + t228) + (t159 * t123 + t18 * (t122 + t229))
    t231 = t128 + std * (2 * (t154 * t125 + t24 * -t124 + (t152 * t127 + t212)))
    t232 = t156 * t113 + t11 * (t112 + t228) + (t159 * t115 + t18 * (t114 + t229))
    t233 = (t232 + (t164 * t116 + t35 * (2 * (t189 - upper))) - t118 * t196) / t117
    t234 = (t152 * t129 + t3 * ((t230 + t231 - t129 * t196) / t117)) / t4 - ((t154 * t118 + t24 * t233) / t4 + t155 * t12)
    t235 = -((t107 * (2 * t179) + t109 * (t130 * t166 + t234)) / t117) * t140
    t236 = t227 * t106 + t235 - t95 / t39 * t208
    t237 = t58 * t236
    t238 = t3 * (4 * t3 / t170 + t5 * (std * (2 * t8) / t1) - 8 * t24 / t170)
    t239 = t238 / t4 + t24 * (4 * t24 / t170 - t5 * (std * t36 / t1)) / t4 + t110
    t240 = t227 * t145 - (t239 - t137) / t173
    t241 = t42 * (t1 * (t44 * t236) - 2 * t240)
    t242 = t24 * t240
    t243 = t242 * t178
    t244 = t240 * t3
    t245 = t244 * t176
    t246 = t72 * t241 + t243 + t245
    t247 = t237 * t246
    t248 = t10 * (t81 * t221 * (t222 * (t10 - 4 * t17)) + t223 * (6 * t222) + t247)
    t249 = t80 * (t248 - t17 * (2 * (t223 * (2 * t222) + t247))) + t40 * t144 * (t223 * t222 + t247)
    t250 = t244 * t30
    t251 = t250 * t246
    t252 = t242 * t37
    t253 = t252 * t246
    t254 = pi ** 2
    t255 = t41 ** 4
    t256 = t79 * (0.25 * (t249 + t251 + t253) / (t254 * std ** 9 * t255 * t222))
    t257 = t58 * t217
    t258 = t257 * t142
    t259 = t237 ** 2
    t260 = t258 - t259
    t261 = t74 * t144
    t262 = t81 * (t10 * t260 + t17 * (4 * (t259 - t258))) + t261 * (6 * t260)
    t263 = t56 * t241
    t264 = t175 * t30 + t177 * t37
    t265 = t263 + t264
    t266 = t148 + t150
    t267 = std * (t142 * t265 + t257 * t266 - t237 * (2 * (t250 + t252)))
    t268 = t243 + t245
    t269 = t142 * t268
    t270 = t10 * (t262 + t267 + t269) - t17 * (2 * (t261 * (2 * t260) + t267 + t269))
    t271 = t255 * t222
    t272 = t10 * (0.25 * t270 / t74) / t271 + t144 * (0.25 * (t261 * t260 + t267 + t269) / t74) / t271
    t273 = std * (t263 * t266 + t264 * t266 - t250 * (t250 + 2 * t252) - t252 ** 2)
    t274 = std ** 6
    t275 = pi * t274
    t276 = 0.25 * (t273 + t148 * t268 + t150 * t268) / t72 / (t275 * t255 * t222)
    t277 = -((t80 * t237 * t143 + t40 * t237 * t144 + t250 + t252) / t78)
    t278 = t149 * t176 + t147 * t178 + t72 * (t42 * (t1 * (t44 * t141) - 2 * t146))
    t279 = t278 / t219
    t280 = t246 / t219
    t281 = t279 * t280 - t220 * t151 - t280 * t279
    t282 = t281 * t222
    t283 = t81 * (t10 * t282 - t17 * (4 * t281 * t222)) + t261 * (6 * t281 * t222)
    t284 = t17 * (0.5 * (t261 * (2 * t281 * t222) - t247) / t74) - t10 * (0.25 * (t283 - t247) / t74)
    t285 = t10 * t284 + 0.25 * (t251 + t253) / t72 / t275 - t144 * (0.25 * (t261 * t282 - t247) / t74)
    t286 = t256 + -(t73 / t219) * -(t272 + t276 + 0.25 * (t277 * t279)) + t79 * (t285 / t271)
    t287 = t268 / t72 + t241
    t288 = 0.25 * t287
    t289 = t1 * t255 * t222
    t290 = t10 * t257 * (t10 * t288 - t17 * (0.5 * t287)) / t289 + t257 * t144 * t288 / t289
    t291 = 2 * t245
    t292 = std * (t263 * (std * t265 + 2 * t243 + t291) + t264 * t268) + t243 * (t243 + t291)
    t293 = t290 + 0.25 * (t292 + t245 ** 2) / (t254 * t274) / (t39 * t255 * t222)
    t294 = t58 / (t76 - t45) * (t293 + 0.25 * (t220 * t277) - 0.25 * (t279 * t220))
    return t286 + t294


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
