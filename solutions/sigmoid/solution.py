# %% [markdown]
# # Assignment 2: Derive the sigmoid posterior
#
# The S-shaped **sigmoid** turns up all over machine learning, usually with no explanation beyond
# "it squashes a number into a probability". Many curves would do that. Why this one?
#
# Because Bayes' rule leaves no choice. With two classes, the posterior is *always* a sigmoid of one
# number, whatever the classes look like. You will derive that in small steps, compute it safely,
# and then find that number for Gaussian classes. Assignment 3 learns it directly from examples.
#
# Keep a pencil at hand. You need the rules of logarithms, the chain rule and matrix products, and
# the Gaussian of assignment 1. Every logarithm is natural. Allow about three and a half hours.

# %% [markdown]
# {rules}

# %%
import numpy as np

from classkit import check, data
from classkit.figures import sigmoid as figures

ASSIGNMENT = "sigmoid"

# %% [markdown]
# Our running example tells Adelie penguins (class 0) from Gentoo penguins (class 1) by the length
# of a flipper.
#
# *Palmer penguins: Gorman, Williams and Fraser (2014), Palmer Station Antarctica LTER, as packaged
# by Horst, Hill and Gorman (2020). CC0.*

# %%
flippers, species = data.penguins("flipper_length_mm")
for name in ("Adelie", "Gentoo"):
    lengths = flippers[species == data.SPECIES.index(name)]
    print(f"{name}: {len(lengths)} birds, flippers of {lengths.mean():.0f} mm on average")

# %% [markdown]
# ## 1. From Bayes' rule to the sigmoid
#
# We have measured $x$, and there are two classes, 0 and 1. Four positive numbers hold all that we
# know:
#
# | symbol | you type | meaning |
# |---|---|---|
# | $p_0, p_1$ | `p0`, `p1` | the **priors** $P(0)$ and $P(1)$, which add up to 1 |
# | $l_0, l_1$ | `l0`, `l1` | the **likelihoods** $p(x \mid 0)$ and $p(x \mid 1)$ |
#
# The likelihoods are densities: they need not add up to 1, and either may exceed 1. Their names
# start with a lower-case L, not the digit 1.
#
# Each step below allows only the symbols that it names. To test your steps, follow one bird all the
# way: $p_0 = 0.6$, $p_1 = 0.4$, $l_0 = 0.01$ and $l_1 = 0.06$.
#
# ### `posterior_bayes` ({points:posterior_bayes} points)
#
# Two rules of probability are enough:
#
# - **Product rule.** The joint density of a class and a measurement can be factored either way
#   round: $P(k \mid x) \, p(x) = p(x \mid k) \, P(k)$.
# - **Sum rule.** The density $p(x)$ of the measurement is the total of that joint over the classes.
#
# Solve the first for the **posterior** $P(1 \mid x)$, and use the second to get rid of $p(x)$.
# Write $P(1 \mid x)$ in `p0`, `p1`, `l0` and `l1`. For our bird it is $0.8$.

# %%
### BEGIN SOLUTION
posterior_bayes = "p1 * l1 / (p0 * l0 + p1 * l1)"
### END SOLUTION

# %%
check("posterior_bayes")

# %% [markdown]
# ### `posterior_ratio` ({points:posterior_ratio} points)
#
# Divide the top and the bottom of your fraction by its top. The four numbers now appear only
# through one ratio, the odds *against* class 1:
#
# $$r = \frac{p_0 \, l_0}{p_1 \, l_1}.$$
#
# Write $P(1 \mid x)$ in `r` alone. Our bird has $r = 0.25$, and its posterior is still $0.8$.

# %%
### BEGIN SOLUTION
posterior_ratio = "1 / (1 + r)"
### END SOLUTION

# %%
check("posterior_ratio")

# %% [markdown]
# ### `log_odds` ({points:log_odds} points)
#
# A ratio is a lopsided scale: all the birds that favour class 1 are squeezed between 0 and 1, while
# the rest spread from 1 to infinity. But $r$ is positive, so it is an exponential of something.
# Define $f$ by
#
# $$r = e^{-f}.$$
#
# Solve this for $f$, and put in what $r$ stands for. Write $f$ in `p0`, `p1`, `l0` and `l1`. For
# our bird it is $1.3863$.

# %%
### BEGIN SOLUTION
log_odds = "log(p1 * l1 / (p0 * l0))"
### END SOLUTION

# %%
check("log_odds")

# %% [markdown]
# The number $f$ is called the **log-odds**. The two posteriors have the same denominator, so you
# can confirm that
#
# $$f = \log P(1 \mid x) - \log P(0 \mid x).$$
#
# This is what $f$ means for the rest of the course: class 1 minus class 0.
#
# ### `posterior_sigmoid` ({points:posterior_sigmoid} points)
#
# Put the last two steps together. Write $P(1 \mid x)$ in `f` alone. At $f = 1.3863$ it is $0.8$
# once more.

# %%
### BEGIN SOLUTION
posterior_sigmoid = "1 / (1 + exp(-f))"
### END SOLUTION

# %%
check("posterior_sigmoid")

# %% [markdown]
# The function that you have just written is the **sigmoid**. From here on we call it
# $\operatorname{sigmoid}(f)$. Notice that you assumed nothing about the shape of the likelihoods.
#
# ### `posterior_other_class` ({points:posterior_other_class} points)
#
# The two posteriors add up to 1. Use that to write $P(0 \mid x)$ in `f` alone. At $f = 1.3863$ it
# is $0.2$.
#
# Any equal form earns the points, but do simplify it: the result is again a sigmoid. Of what?

# %%
### BEGIN SOLUTION
posterior_other_class = "1 / (1 + exp(f))"
### END SOLUTION

# %%
check("posterior_other_class")

# %% [markdown]
# ### `sigmoid_slope` ({points:sigmoid_slope} points)
#
# How fast does the posterior respond to new evidence? Let $s = \operatorname{sigmoid}(f)$.
#
# 1. Differentiate `posterior_sigmoid` with respect to $f$, by the chain rule. Count the minus
#    signs.
# 2. The result has a square in its denominator. Split it into a product of two fractions.
# 3. Recognise each fraction from the last two questions, and express it through $s$.
#
# Write $ds/df$ in `s` alone. At $s = 0.8$ it is $0.16$.

# %%
### BEGIN SOLUTION
sigmoid_slope = "s * (1 - s)"
### END SOLUTION

# %%
check("sigmoid_slope")

# %% [markdown]
# ## 2. The log-odds of two Gaussians
#
# All that is special to a problem sits in $f$. Let us find it for one measurement, when class $k$
# is Gaussian with mean $\mu_k$, and both classes have the **same** standard deviation $\sigma > 0$.
# So $l_k$ is your `gaussian_formula` of assignment 1: the bell $e^{-z^2/2}$, where $z$ is the
# number of standard deviations by which $x$ exceeds $\mu_k$, times a constant that depends only on
# $\sigma$.
#
# ### `gaussian_log_odds` ({points:gaussian_log_odds} points)
#
# 1. Split your `log_odds` into a part from the priors and a part from the likelihoods.
# 2. Put in $l_1$ and $l_0$. What becomes of the constant?
#
# Write $f$ in `x`, `mu0`, `mu1`, `sigma`, `p0` and `p1`. At $x = 4$, $\mu_0 = 1$, $\mu_1 = 5$,
# $\sigma = 2$, $p_0 = 0.6$ and $p_1 = 0.4$ it is $0.5945$.

# %%
### BEGIN SOLUTION
gaussian_log_odds = "(mu1 - mu0) * (x - (mu0 + mu1) / 2) / sigma**2 + log(p1 / p0)"
### END SOLUTION

# %%
check("gaussian_log_odds")

# %% [markdown]
# ### `log_odds_slope` ({points:log_odds_slope} points)
#
# Expand both squares in your $f$, and collect the powers of $x$. What becomes of $x^2$? You should
# be left with a straight line,
#
# $$f = w x + b,$$
#
# where neither $w$ nor $b$ depends on $x$. Write the slope $w$, using any of `mu0`, `mu1`, `sigma`,
# `p0` and `p1`. At $\mu_0 = 1$, $\mu_1 = 6$, $\sigma = 2$, $p_0 = 0.6$ and $p_1 = 0.4$ it is
# $1.25$.

# %%
### BEGIN SOLUTION
log_odds_slope = "(mu1 - mu0) / sigma**2"
### END SOLUTION

# %%
check("log_odds_slope")

# %% [markdown]
# ### `log_odds_intercept` ({points:log_odds_intercept} points)
#
# Now write the intercept $b$, using any of `mu0`, `mu1`, `sigma`, `p0` and `p1`. At the same values
# it is $-4.7805$.

# %%
### BEGIN SOLUTION
log_odds_intercept = "(mu0**2 - mu1**2) / (2 * sigma**2) + log(p1 / p0)"
### END SOLUTION

# %%
check("log_odds_intercept")

# %% [markdown]
# Here are your `gaussian_log_odds` and `posterior_sigmoid` at work on the penguins. Two overlapping
# bells, each scaled to the number of its birds, give a log-odds that is a straight line, and the
# sigmoid bends that line into a probability. The S-curve is the posterior, not the decision
# boundary. With one measurement the boundary is a single length, about 204 mm, which the dashed
# line marks.

# %%
figures.posterior(gaussian_log_odds, posterior_sigmoid)

# %% [markdown]
# ## 3. The sigmoid in code
#
# Classes that are further apart, or narrower, make the line steeper. To study that, we give the
# sigmoid a **steepness** $a$, and compute $\operatorname{sigmoid}(a z)$.
#
# ### Equal on paper, different in floats
#
# A confident classifier easily reaches a log-odds in the hundreds, and the largest float is about
# $e^{709}$. Beyond it, `np.exp` **overflows**: it warns and returns `inf`, while `math.exp` raises
# an error. An `inf` may be harmless or fatal, depending on what it meets next:

# %%
with np.errstate(all="ignore"):
    huge = np.exp(800.0)
    print("exp(800)  =", huge)
    print("exp(-800) =", np.exp(-800.0))
    print("5 / inf   =", 5 / huge)
    print("inf / inf =", huge / huge)
    print("0 * inf   =", 0 * huge)

# %% [markdown]
# A `nan` ("not a number") spreads to everything that is computed from it. So before you code a
# formula, trace it by hand at $z = 800$ and at $z = -800$. If an `inf` meets another `inf` or a 0,
# choose an equal form in which it does not. Multiplying the top and the bottom of a fraction by the
# same exponential gives such forms, and you may use one for each sign of $a z$.
#
# ### `sigmoid` ({points:sigmoid} points)
#
# Code your `posterior_sigmoid`, with $f = a z$. Write it yourself: a library's ready-made sigmoid
# scores 0 in this one question.
#
# **Stable part** (20% of these points): at $z = \pm 800$ the result is within $10^{-12}$ of the
# true value, for a positive $a$. Overflow warnings cost nothing.


# %%
def sigmoid(z: float | np.ndarray, a: float = 1.0) -> float | np.ndarray:
    """The function of `posterior_sigmoid` at f = a * z, for each entry of z.

    Stable: within 1e-12 of the true value at z = 800 and z = -800, for a positive a.

    Args:
        z: A float, or an int or float array of any shape. Leave it unchanged.
        a: The steepness: any float, which may be zero or negative.

    Returns:
        A float for a float; otherwise a float array with the shape of z.

    Example:
        >>> round(float(sigmoid(2.0)), 4)
        0.8808
        >>> np.round(sigmoid(np.array([-1, 0, 2]), 3.0), 4).tolist()
        [0.0474, 0.5, 0.9975]
    """
    ### BEGIN SOLUTION
    # An overflow is harmless in this form: 1 / inf is 0, the right limit.
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-a * np.asarray(z)))
    ### END SOLUTION


# %%
check("sigmoid")

# %% [markdown]
# ### `sigmoid_derivative` ({points:sigmoid_derivative} points)
#
# Now differentiate `sigmoid(z, a)` with respect to $z$. Your `sigmoid_slope` is the derivative with
# respect to $f$, and $f = a z$, so the chain rule gives one more factor.
#
# **Stable part** (20% of these points): at $z = \pm 800$ the result is within $10^{-12}$ of 0, for
# a positive $a$. Trace both the form with exponentials and the form in $s$: only one of them is
# safe as it stands.


# %%
def sigmoid_derivative(z: float | np.ndarray, a: float = 1.0) -> float | np.ndarray:
    """The derivative of sigmoid(z, a) with respect to z, at each entry of z.

    Stable: within 1e-12 of 0 at z = 800 and z = -800, for a positive a.

    Args:
        z: A float, or an int or float array of any shape. Leave it unchanged.
            It is the sigmoid's input, not its output.
        a: The steepness: any float, which may be zero or negative.

    Returns:
        A float for a float; otherwise a float array with the shape of z.

    Example:
        >>> round(float(sigmoid_derivative(2.0)), 4)
        0.105
        >>> np.round(sigmoid_derivative(np.array([-1, 0, 2]), 3.0), 4).tolist()
        [0.1355, 0.75, 0.0074]
    """
    ### BEGIN SOLUTION
    s = np.asarray(sigmoid(z, a))
    return a * s * (1 - s)
    ### END SOLUTION


# %%
check("sigmoid_derivative")

# %% [markdown]
# As $a$ grows, the sigmoid nears a step, and its slope gathers into a spike at 0. A soft
# probability turns into a hard decision. That limit returns in assignment 6, as the perceptron.

# %%
figures.steepness(sigmoid, sigmoid_derivative)

# %% [markdown]
# ## 4. Several measurements
#
# Now $\mathbf{x}$ is a vector of $d$ measurements, and class $k$ is Gaussian with its own mean
# $\boldsymbol{\mu}_k$ and its own covariance $\Sigma_k$. As in assignment 1, its likelihood
# $l_k$ is a bell $e^{-\Delta_k^2/2}$ divided by its volume, where
#
# $$\Delta_k^2 = (\mathbf{x} - \boldsymbol{\mu}_k)^\top \Sigma_k^{-1}
#   (\mathbf{x} - \boldsymbol{\mu}_k).$$
#
# That volume is $\sqrt{\det \Sigma_k}$ times a number that is the same for both classes. Write
# $g_k(\mathbf{x}) = \log (p_k \, l_k)$ for the logarithm of the joint density. The log-odds, also
# called the **discriminant**, is
# $f(\mathbf{x}) = g_1(\mathbf{x}) - g_0(\mathbf{x})$. It is a quadratic:
#
# $$f(\mathbf{x}) = \mathbf{x}^\top A \, \mathbf{x} + \mathbf{w}^\top \mathbf{x} + b.$$
#
# ### `quadratic_discriminant` ({points:quadratic_discriminant} points)
#
# For a symmetric matrix $M$, a square expands as it does for numbers:
#
# $$(\mathbf{u} - \mathbf{v})^\top M (\mathbf{u} - \mathbf{v}) = \mathbf{u}^\top M \mathbf{u} -
#   2 \, (M \mathbf{v})^\top \mathbf{u} + \mathbf{v}^\top M \mathbf{v}.$$
#
# Find $A$, $\mathbf{w}$ and $b$ on paper, then code them.
#
# 1. Write out $g_k$. The inverse of a covariance is symmetric, so expand the square in it.
# 2. Sort the terms of $g_k$ into three groups: quadratic in $\mathbf{x}$, linear, and constant.
# 3. Subtract class 0 from class 1, group by group. The constant that both classes share cancels.
#    What remains in $b$ comes from the means, the determinants and the priors.
#
# Since $\mathbf{x}^\top A \, \mathbf{x}$ depends only on $A + A^\top$, any $A$ with the right
# $A + A^\top$ is accepted. `np.linalg.inv` and `np.linalg.slogdet` will be useful.
#
# For a test in two dimensions, Duda, Hart and Stork (*Pattern Classification*, chapter 2) take
# equal priors, means $(3, 6)$ and $(3, -2)$, and diagonal covariances with variances $(0.5, 2)$ and
# $(2, 2)$. They find that $f$ vanishes on the parabola $x_2 = 3.514 - 1.125 x_1 + 0.1875 x_1^2$.


# %%
def quadratic_discriminant(
    priors: np.ndarray, means: np.ndarray, covs: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    """The coefficients of the log-odds of two Gaussian classes.

    For every x, x @ A @ x + w @ x + b equals log P(1 | x) - log P(0 | x).
    Leave the arguments unchanged.

    Args:
        priors: Shape (2,), positive and adding up to 1.
        means: Shape (2, d), d >= 1; means[k] is the mean of class k.
        covs: Shape (2, d, d); covs[k] is the covariance of class k, symmetric
            and positive definite.

    Returns:
        (A, w, b): arrays of shapes (d, d) and (d,), also when d = 1, and a float.
        Any A with the same A + A.T is right.

    Example:
        >>> means = np.array([[1.0], [6.0]])
        >>> covs = np.array([[[1.0]], [[4.0]]])
        >>> A, w, b = quadratic_discriminant(np.array([0.25, 0.75]), means, covs)
        >>> A.tolist(), w.tolist(), round(float(b), 4)
        ([[0.375]], [0.5], -3.5945)
    """
    ### BEGIN SOLUTION
    mu0, mu1 = means
    inverse0, inverse1 = np.linalg.inv(covs)
    _, (log_det0, log_det1) = np.linalg.slogdet(covs)
    A = (inverse0 - inverse1) / 2
    w = inverse1 @ mu1 - inverse0 @ mu0
    from_means = (mu0 @ inverse0 @ mu0 - mu1 @ inverse1 @ mu1) / 2
    return A, w, from_means + (log_det0 - log_det1) / 2 + np.log(priors[1] / priors[0])
    ### END SOLUTION


# %%
check("quadratic_discriminant")

# %% [markdown]
# ### `linear_discriminant` ({points:linear_discriminant} points)
#
# A covariance has $d(d+1)/2$ free entries, which is a lot to estimate from a few birds. A common
# economy is to let both classes **share** one covariance $\Sigma$.
#
# Set $\Sigma_0 = \Sigma_1 = \Sigma$ in your last result, and see what cancels. What is left is
#
# $$f(\mathbf{x}) = \mathbf{w}^\top \mathbf{x} + b.$$
#
# When $d = 1$, it should agree with your `gaussian_log_odds`.


# %%
def linear_discriminant(
    priors: np.ndarray, means: np.ndarray, cov: np.ndarray
) -> tuple[np.ndarray, float]:
    """The coefficients of the log-odds of two Gaussian classes that share a covariance.

    For every x, w @ x + b equals log P(1 | x) - log P(0 | x).
    Leave the arguments unchanged.

    Args:
        priors: Shape (2,), positive and adding up to 1.
        means: Shape (2, d), d >= 1; means[k] is the mean of class k.
        cov: Shape (d, d), symmetric and positive definite.

    Returns:
        (w, b): an array of shape (d,), also when d = 1, and a float.

    Example:
        >>> means = np.array([[1.0, 0.0], [2.0, 5.0]])
        >>> cov = np.array([[2.0, 1.0], [1.0, 2.0]])
        >>> w, b = linear_discriminant(np.array([0.25, 0.75]), means, cov)
        >>> np.round(w, 4).tolist(), round(float(b), 4)
        ([-1.0, 3.0], -4.9014)
    """
    ### BEGIN SOLUTION
    mu0, mu1 = means
    w = np.linalg.solve(cov, mu1 - mu0)
    return w, np.log(priors[1] / priors[0]) - w @ (mu0 + mu1) / 2
    ### END SOLUTION


# %%
check("linear_discriminant")

# %% [markdown]
# Both panels show the same birds, now Adelies and Chinstraps with two measurements each. The shade
# is the posterior, and the black curve is where your $f(\mathbf{x})$ is 0. On the left each species
# has its own covariance. On the right they share the average of the two, weighted by the priors.

# %%
figures.boundaries(quadratic_discriminant, linear_discriminant, sigmoid)

# %% [markdown]
# ## Written question ({points:written} points)
#
# Answer in about six sentences.
#
# 1. Under 0/1 loss, why is the decision boundary the set where $f(\mathbf{x}) = 0$, rather than,
#    say, where $f(\mathbf{x}) = 0.5$?
# 2. A shared covariance makes $f$ linear. Can $f$ also be linear when the two covariances differ,
#    for some choice of the means and the priors? Argue from the coefficients that you derived.
# 3. Class 1 becomes more common, while both Gaussians stay as they are. What happens to a straight
#    boundary, and why?

# %% [markdown]
# ### Written answer
#
# BEGIN SOLUTION
# Under 0/1 loss we decide for the larger posterior, so the boundary is where the two posteriors are
# equal. There the difference of their logarithms, $f$, is 0; it is the posterior
# $\operatorname{sigmoid}(0)$, not $f$, that equals one half.
# The only curved term of $f$ is $\mathbf{x}^\top A \mathbf{x}$, with
# $A = \frac{1}{2} (\Sigma_0^{-1} - \Sigma_1^{-1})$. Neither the means nor the priors enter $A$, and
# it vanishes only when the covariances are equal, so $f$ cannot be linear otherwise. The priors
# enter only $b$, through $\log(p_1 / p_0)$. So a more common class 1 slides the boundary without
# turning it, and enlarges the side of class 1.
#
# Rubric:
# - (2) Says that the boundary is where the two posteriors are equal.
# - (2) Links equal posteriors, each one half, to f = 0.
# - (2) Says that f cannot be linear unless the covariances are equal.
# - (2) Explains that A depends on the covariances alone, and is zero only when they are equal.
# - (2) Says that the priors change only b, which shifts the boundary without turning it.
# END SOLUTION

# %% [markdown]
# {hand_in}

# %%
check()
