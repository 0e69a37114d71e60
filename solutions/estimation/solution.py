# %% [markdown]
# # Assignment 4: Overfitting, maximum likelihood and MAP
#
# A model is fitted to the few examples that we have, and then used on examples that we have not
# seen. Given enough freedom it will fit the accidents of its sample as faithfully as the pattern.
# This is **overfitting**, and it afflicts a humble probability as much as a curve: toss a coin
# three times, see three heads, and the estimate that fits best says that tails never happens.
#
# You will meet two remedies. The first is to judge a model on data that it was not fitted to. The
# second is to bring in what you knew beforehand, as a **prior**. Last, you will build a table of
# probabilities from raw data, answer questions from it, and see why such tables need assignment 5.
#
# You need derivatives and the rules of logarithms, and a little pandas in section 6. Every
# logarithm is natural. Allow about four hours.
#
# The data are the Palmer penguins (Gorman, Williams and Fraser, 2014, Palmer Station Antarctica
# LTER; packaged by Horst, Hill and Gorman; CC0).

# %% [markdown]
# {rules}

# %%
import numpy as np
import pandas as pd

from classkit import check, data
from classkit.figures import estimation as figures

ASSIGNMENT = "estimation"

# %% [markdown]
# ## 1. Fitting a polynomial
#
# Can you tell the depth of a penguin's bill from the length of its flipper? We will try a
# polynomial of degree $D$,
#
# $$f(x) = c_0 + c_1 x + c_2 x^2 + \dots + c_D x^D,$$
#
# and choose its $D + 1$ coefficients by **least squares**: they make
# $\sum_i \big(f(x_i) - y_i\big)^2$ as small as it can be.
#
# The curve bends in $x$, but it is linear in the coefficients. Put the powers of each $x_i$ in one
# row of the **design matrix** $V$, and all $n$ predictions are the single product $Vc$:
#
# $$V = \begin{pmatrix} 1 & x_1 & \cdots & x_1^D \\ \vdots & \vdots & & \vdots \\
# 1 & x_n & \cdots & x_n^D \end{pmatrix}.$$
#
# The squared error $\lVert Vc - y \rVert^2$ has the gradient $2 V^\top (Vc - y)$. Setting it to
# zero gives the **normal equations**,
#
# $$V^\top V c = V^\top y.$$
#
# ### `fit_polynomial` ({points:fit_polynomial} points)
#
# NumPy's solvers and fitters are all allowed. Read their documentation with care, for they do not
# agree on the order of the coefficients.
#
# The checks stay at degree 5 or below, where solving the normal equations is accurate. The figures
# go up to degree 15, where forming $V^\top V$ loses many digits; `np.linalg.lstsq` works on $V$
# itself, and keeps them.


# %%
def fit_polynomial(x: np.ndarray, y: np.ndarray, degree: int) -> np.ndarray:
    """Fit a polynomial to the points (x[i], y[i]) by least squares.

    Args:
        x: Floats of shape (n,), in any order, with at least degree + 1 different values.
        y: Floats of shape (n,).
        degree: The highest power, 0 or more.

    Returns:
        The coefficients, of shape (degree + 1,), with the constant first.

    Example:
        >>> x, y = np.array([0.0, 1.0, 2.0]), np.array([1.0, 2.0, 6.0])
        >>> np.round(fit_polynomial(x, y, 1), 4).tolist()
        [0.5, 2.5]
    """
    ### BEGIN SOLUTION
    design = x[:, None] ** np.arange(degree + 1)
    return np.linalg.lstsq(design, y, rcond=None)[0]
    ### END SOLUTION


# %%
check("fit_polynomial")

# %% [markdown]
# Here are your fits to just 20 penguins. The grey points are the other birds, which the fits never
# saw. Flipper length is rescaled to $[-1, 1]$ before fitting, so that its powers stay moderate.

# %%
figures.fits(fit_polynomial)

# %% [markdown]
# ## 2. Choosing the degree
#
# The training error cannot choose the degree. Every polynomial of degree $D$ is also one of degree
# $D + 1$, with a last coefficient of zero, so raising the degree never raises that error.
#
# So hold some examples back, as a **validation set**. Fit each candidate to the training set alone,
# and measure its **mean squared error** on the $m$ validation examples:
#
# $$\text{MSE} = \frac{1}{m} \sum_{j=1}^{m} \big(f(x_j) - y_j\big)^2.$$
#
# This error may fall, rise and fall again as the degree grows, so try every candidate.
#
# ### `choose_degree` ({points:choose_degree} points)
#
# If several degrees share exactly the least error, take the **smallest** of them, wherever it
# stands in the list: of two equally good models we prefer the simpler.


# %%
def choose_degree(
    x_train: np.ndarray,
    y_train: np.ndarray,
    x_val: np.ndarray,
    y_val: np.ndarray,
    degrees: list[int],
) -> int:
    """Choose the degree whose fit to the training set does best on the validation set.

    Args:
        x_train, y_train: Floats of shape (n,), enough to fit every candidate.
        x_val, y_val: Floats of shape (m,).
        degrees: One or more candidates, in any order. Leave the list unchanged.

    Returns:
        The candidate with the least mean squared validation error; on a tie, the smallest.

    Example:
        >>> x_train, y_train = np.array([0.0, 1.0, 2.0]), np.array([1.0, 2.0, 6.0])
        >>> x_val, y_val = np.array([3.0, 4.0]), np.array([8.0, 11.0])
        >>> int(choose_degree(x_train, y_train, x_val, y_val, [2, 0, 1]))
        1
    """

    ### BEGIN SOLUTION
    def validation_error(degree):
        coefficients = fit_polynomial(x_train, y_train, degree)
        predictions = np.polynomial.polynomial.polyval(x_val, np.ravel(coefficients))
        return np.mean((predictions - y_val) ** 2)

    # min keeps the first of equals, which after sorting is the smallest.
    return min(sorted(degrees), key=validation_error)
    ### END SOLUTION


# %%
check("choose_degree")

# %% [markdown]
# Here are both errors at each degree, with the grey birds of the last figure as the validation set.
# The vertical scale is logarithmic. You will need the errors at its two ends for the written
# question.
#
# Degree 8 wins, but by a hair: from degree 3 to degree 11, every validation error lies between 2.3
# and 2.7, and degree 4 is within 2% of the best. Look back at the fits of degrees 3 and 8: much of
# the scatter around them is beyond any curve. A gap this small could be reversed by other birds, so
# many people would take the simplest model that is nearly the best.

# %%
figures.errors(fit_polynomial, choose_degree)

# %% [markdown]
# ## 3. Maximum likelihood
#
# Now the simplest model of all: a coin that lands heads with an unknown probability $\theta$,
# strictly between 0 and 1. You toss it, and write down a sequence such as HHTHT, which has $h$
# heads and $t$ tails.
#
# The **likelihood** $L(\theta)$ is the probability of the data that you saw, read as a function of
# $\theta$. We work with its natural logarithm, which peaks at the same place and is easier to
# differentiate.
#
# ### `coin_log_likelihood` ({points:coin_log_likelihood} points)
#
# 1. Write down the probability of one head, and that of one tail.
# 2. The tosses are independent. What is the probability of this **one given sequence**? Do
#    not count the other orders in which the same heads and tails could have come.
# 3. Take the logarithm.
#
# Give $\log L(\theta)$ in the symbols `theta`, `h` and `t`. For HHTHT at $\theta = 0.8$ it is about
# $-3.888$.

# %%
### BEGIN SOLUTION
coin_log_likelihood = "h * log(theta) + t * log(1 - theta)"
### END SOLUTION

# %%
check("coin_log_likelihood")

# %% [markdown]
# ### `mle_formula` ({points:mle_formula} points)
#
# The **maximum likelihood estimate** (MLE) is the $\theta$ under which the data is most probable.
# Suppose that you saw at least one head and one tail.
#
# 1. Differentiate your log-likelihood in $\theta$. Mind the chain rule in the term for tails.
# 2. Set the derivative to zero, and clear the fractions.
# 3. Solve for $\theta$. The second derivative is negative everywhere, so this is the peak.
#
# Give the estimate in the symbols `h` and `t`. For HHTHT it is 0.6.

# %%
### BEGIN SOLUTION
mle_formula = "h / (h + t)"
### END SOLUTION

# %%
check("mle_formula")

# %% [markdown]
# ## 4. A prior, and the MAP estimate
#
# Maximum likelihood believes the sample and nothing else. But you have handled coins before, and
# three heads would not convince you. Express that belief as a density over $\theta$. The convenient
# choice is the **Beta** distribution,
#
# $$p(\theta) \propto \theta^{a - 1} (1 - \theta)^{b - 1}.$$
#
# Raising $a$ moves the belief towards heads, raising $b$ moves it towards tails, and raising both
# makes it firmer. Bayes' rule combines it with the data:
#
# $$p(\theta \mid \text{data}) \propto L(\theta) \, p(\theta).$$
#
# The **maximum a posteriori** (MAP) estimate is the **mode** of this posterior, the $\theta$ at
# which it is highest. That is not the same as its mean. The factors hidden by $\propto$ do not
# depend on $\theta$, so they do not move the peak.
#
# ### `map_formula` ({points:map_formula} points)
#
# Take $a \ge 1$ and $b \ge 1$, and suppose again that you saw at least one head and one tail.
#
# 1. Multiply the likelihood by the prior, and collect the powers of $\theta$ and of $1 - \theta$.
# 2. Compare the result with the likelihood alone. You have maximised this shape already.
# 3. Reuse that work, with the new exponents.
#
# Give the estimate in the symbols `h`, `t`, `a` and `b`. For 6 heads and 1 tail under a Beta(2, 3)
# prior it is 0.7.

# %%
### BEGIN SOLUTION
map_formula = "(h + a - 1) / (h + t + a + b - 2)"
### END SOLUTION

# %%
check("map_formula")

# %% [markdown]
# ### `l2_from_prior` ({points:l2_from_prior} points)
#
# You have used a prior before, without the name. In assignment 3, logistic regression on $n$
# examples minimised
#
# $$\frac{1}{n} \sum_{i=1}^{n} \ell_i \; + \; \frac{\lambda}{2n} \sum_{j=1}^{d} w_j^2,$$
#
# where $\ell_i$ is minus the log-likelihood of label $i$. Show that this is a MAP estimate. As the
# prior, let the weights be independent Gaussians, each with mean 0 and **standard deviation**
# $\tau$.
#
# 1. Multiply the likelihood of the $n$ labels by the prior density of the $d$ weights.
# 2. Take minus the logarithm, and drop every term that does not depend on the weights.
# 3. Scale the result so that it starts with the mean of the $\ell_i$, and compare it with the loss
#    above.
#
# Give the strength $\lambda$, using any of `tau` and `n`. At $\tau = 0.4$ and $n = 50$ it is 6.25.

# %%
### BEGIN SOLUTION
l2_from_prior = "1 / tau**2"
### END SOLUTION

# %%
check("l2_from_prior")

# %% [markdown]
# ## 5. More than two outcomes
#
# A die has six faces, and our penguins come in three species. With $v$ outcomes the parameters are
# probabilities $\theta_1, \dots, \theta_v$ that sum to 1, and the data is a count $n_i$ for each
# outcome. The likelihood is again a product of powers, one for each outcome.
#
# One fact serves both of the next questions. A Lagrange multiplier shows that a product
# $\prod_i \theta_i^{e_i}$, with exponents $e_i \ge 0$, peaks where, for one number $\lambda$,
#
# $$e_i = \lambda \, \theta_i \quad \text{for every } i.$$
#
# Add up these $v$ equations to find $\lambda$.
#
# ### `mle` ({points:mle} points)
#
# Here the exponents are the counts. With two outcomes you should get `mle_formula` back.


# %%
def mle(counts: np.ndarray) -> np.ndarray:
    """Estimate the probability of each outcome by maximum likelihood.

    Args:
        counts: Floats of shape (v,): how often each outcome was seen. Some may be 0,
            but the total is positive.

    Returns:
        A new array of shape (v,) that sums to 1. An outcome that was never seen gets 0.

    Example:
        A month has 18 wet days and 12 dry ones.

        >>> np.round(mle(np.array([18.0, 12.0])), 4).tolist()
        [0.6, 0.4]
    """
    ### BEGIN SOLUTION
    return counts / counts.sum()
    ### END SOLUTION


# %%
check("mle")

# %% [markdown]
# ### `map_estimate` ({points:map_estimate} points)
#
# The Beta prior grows into the **Dirichlet** prior, which has one parameter for each outcome:
#
# $$p(\theta_1, \dots, \theta_v) \propto \prod_{i=1}^{v} \theta_i^{\alpha_i - 1}.$$
#
# Multiply it by the likelihood, read off the exponents, and find the peak. With two outcomes you
# should get `map_formula` back.


# %%
def map_estimate(counts: np.ndarray, alphas: np.ndarray) -> np.ndarray:
    """Estimate the probability of each outcome by the posterior mode under a Dirichlet prior.

    Args:
        counts: Floats of shape (v,). Some may be 0, but the total is positive.
        alphas: Floats of shape (v,): the prior's parameters. Each is at least 1. They may be
            fractional, and need not be equal.

    Returns:
        A new array of shape (v,) that sums to 1.

    Example:
        >>> counts, alphas = np.array([3.0, 0.0, 1.0]), np.array([3.0, 3.0, 3.0])
        >>> np.round(map_estimate(counts, alphas), 4).tolist()
        [0.5, 0.2, 0.3]
    """
    ### BEGIN SOLUTION
    return mle(counts + alphas - 1)
    ### END SOLUTION


# %%
check("map_estimate")

# %% [markdown]
# You land in Antarctica and meet the penguins in a random order. How common is each species? Watch
# your two estimates as the sample grows. What does each say about a species that you have not met
# yet, and how much does the prior still matter after 100 birds?

# %%
figures.estimates(mle, map_estimate)

# %% [markdown]
# ## 6. Asking questions of a joint table
#
# Count combinations of several variables, and you can estimate their **joint distribution**: a
# table with one axis for each variable, whose entries sum to 1.
#
# So far the data have come to you as tidy arrays. Here are the penguins as they were published, in
# a pandas **DataFrame**: a table with named columns. Some measurements were never made, and stand
# as `NaN`.

# %%
birds = pd.read_csv(data.FOLDER / "penguins_published.csv")
print(birds.isna().sum())
birds.head()

# %% [markdown]
# ### `mass_table` ({points:mass_table} points)
#
# Estimate the joint distribution of species and weight, by maximum likelihood. Call a bird
# **heavy** if its `body_mass_g` is at least `limit`, and **light** if it is less.
#
# - Leave out the birds whose mass is missing, and no others. Take care: a comparison with `NaN` is
#   false, and raises no error.
# - Give one row to each species that still has a bird, with the species' names as the index.
# - Give the two columns `"light"` and `"heavy"`, even if no bird is in one of them.
# - Rows and columns may come in any order.
#
# Look up `dropna`, `pd.crosstab`, `groupby` and `reindex`: some of them will help.


# %%
def mass_table(birds: pd.DataFrame, limit: float) -> pd.DataFrame:
    """The share of the weighed birds that has each species and weight.

    Args:
        birds: One bird in each row, with the columns "species" (never missing),
            "body_mass_g" (known for at least one bird) and perhaps others. Its
            index may have gaps. Leave it unchanged, and add no column to it.
        limit: The least mass of a heavy bird, in grams.

    Returns:
        A new DataFrame whose entries sum to 1, with a row for each species and
        the columns "light" and "heavy". A combination that never occurs gets 0.

    Example:
        >>> few = pd.DataFrame({"species": ["Gentoo", "Adelie", "Adelie", "Adelie", "Gentoo"]})
        >>> few["body_mass_g"] = [5000, 3500, 4000, 3900, np.nan]
        >>> mass_table(few, 4000).to_dict("index")
        {'Adelie': {'light': 0.5, 'heavy': 0.25}, 'Gentoo': {'light': 0.0, 'heavy': 0.25}}
    """
    ### BEGIN SOLUTION
    weighed = birds.dropna(subset="body_mass_g")
    is_heavy = weighed["body_mass_g"] >= limit
    marks = pd.DataFrame({"light": ~is_heavy, "heavy": is_heavy})
    return marks.groupby(weighed["species"]).sum() / len(weighed)
    ### END SOLUTION


# %%
check("mass_table")

# %% [markdown]
# Here is your table for all the birds, with a limit of 4.5 kg.

# %%
figures.table(mass_table, birds)

# %% [markdown]
# Every question about the variables can be answered from such a table. Split them into the
# **query** $Q$, the **evidence** $E$, which was observed to be $e$, and the **hidden** rest $H$.
# Then
#
# $$P(Q = q \mid E = e) = \frac{\sum_{u} P(Q = q, E = e, H = u)}{P(E = e)}.$$
#
# This is **inference by enumeration**, and it has three steps:
#
# 1. **Select** the entries that agree with the evidence.
# 2. **Sum out** the hidden variables.
# 3. **Normalise** what is left, so that it sums to 1. Its total was $P(E = e)$.
#
# Take this table, with the season on axis 0 and the weather on axis 1:
#
# | | dry (0) | wet (1) |
# |---|---|---|
# | **summer (0)** | 0.4 | 0.1 |
# | **winter (1)** | 0.2 | 0.3 |
#
# It is wet: which season is it? Selecting leaves $(0.1, 0.3)$, nothing is hidden, and normalising
# gives $(0.25, 0.75)$.
#
# ### `posterior_by_enumeration` ({points:posterior_by_enumeration} points)
#
# Your function must work for any number of variables. Take care with the axes' numbers: indexing an
# axis with an integer removes it, as does summing over it, and every later axis then moves down by
# one. A slice such as `2:3` keeps its axis. Remember, too, that a slice is a view: writing to it
# changes the caller's table.


# %%
def posterior_by_enumeration(joint: np.ndarray, query: int, evidence: dict[int, int]) -> np.ndarray:
    """Find the distribution of one variable, given the values of some others.

    Args:
        joint: Probabilities that sum to 1, with one axis for each of one or more variables.
            An axis may have any length from 1 up, and some entries may be 0.
        query: The axis of the variable that is asked about.
        evidence: Maps other axes, in any order, to their observed indices. It may be empty.
            Its probability is never 0. Leave the dict unchanged.

    Returns:
        P(query | evidence), a new array of shape (joint.shape[query],).

    Example:
        >>> joint = np.array([[0.4, 0.1], [0.2, 0.3]])
        >>> np.round(posterior_by_enumeration(joint, 0, {1: 1}), 4).tolist()
        [0.25, 0.75]
        >>> np.round(posterior_by_enumeration(joint, 1, {}), 4).tolist()
        [0.6, 0.4]
    """
    ### BEGIN SOLUTION
    selected = joint
    for axis, index in evidence.items():
        # Taking a list of one index keeps the axis, so no axis changes its number.
        selected = np.take(selected, [index], axis=axis)
    others = tuple(axis for axis in range(joint.ndim) if axis != query)
    marginal = selected.sum(axis=others)
    return marginal / marginal.sum()
    ### END SOLUTION


# %%
check("posterior_by_enumeration")

# %% [markdown]
# The next figure counts the 342 measured birds into a table of species, long bill and heavy body,
# and asks your function for the species as the evidence comes in.

# %%
figures.evidence(posterior_by_enumeration)

# %% [markdown]
# That table has $3 \times 2 \times 2 = 12$ entries. One for ten digits and 64 black-or-white pixels
# would have $10 \times 2^{64}$, and nearly every count in it would be zero. Assignment 5
# finds a way round this.
#
# ## 7. Written question ({points:written} points)
#
# Answer in four to six sentences.
#
# 1. Of the fits of degree 0 and degree 15, which underfits and which overfits? Support each verdict
#    with its training and validation errors, from the figure in section 2.
# 2. For which prior is the MAP estimate equal to the maximum likelihood estimate, whatever the
#    data, and why? Under any other fixed Beta prior, what happens to the gap between the two as the
#    sample grows?

# %% [markdown]
# ### Written answer
#
# BEGIN SOLUTION
# Degree 0 underfits: a constant cannot follow the trend, so its error is high on the training set
# (4.4) and the validation set (3.9) alike. Degree 15 overfits: it has nearly one coefficient for
# each bird and follows the noise, so its training error is the lowest of all (0.8) while its
# validation error is the highest (14.8). MAP equals MLE under the uniform prior, Beta(1, 1), or a
# Dirichlet with every alpha 1: a constant prior leaves the posterior proportional to the
# likelihood, so both peak at the same place. Any other prior acts like a fixed number of extra
# observations, which the real counts outgrow, so the gap shrinks to zero.
#
# Rubric:
# - (2) Says that degree 0 underfits, because both of its errors are high.
# - (3) Says that degree 15 overfits, because its training error is low and its validation error
#   is high.
# - (3) Names the uniform prior, and says that a constant factor does not move the peak.
# - (2) Says that the gap vanishes as the counts outgrow the prior.
# END SOLUTION

# %% [markdown]
# {hand_in}

# %%
check()
