# %% [markdown]
# # Assignment 1: Write the Gaussian, and decide with it
#
# A field biologist measures a penguin's bill and flipper. Which species is it? The species overlap,
# so no rule is always right, but one rule is right more often than any other. You will build it in
# three steps:
#
# 1. **Describe** each species' measurements by a Gaussian density (sections 1 to 3).
# 2. **Reverse** the description with Bayes' rule, to get the probability of each species given the
#    measurements (section 4).
# 3. **Decide**, weighing each probability by what an error would cost (section 5).
#
# In section 6 you put the three together, as a classifier that others can use.
#
# You need matrix products, inverses and determinants, and the rules of logarithms. Every logarithm
# is natural. Allow about four hours.

# %% [markdown]
# {rules}

# %%
import numpy as np

from classkit import check, data
from classkit.figures import gaussian as figures

ASSIGNMENT = "gaussian"

# %% [markdown]
# The data are 342 penguins of three species, from the Palmer Archipelago in Antarctica. Each row of
# `penguins` is a bird, each column is a measurement in millimetres, and `species` holds each bird's
# class: 0, 1 or 2.
#
# *Palmer penguins: Gorman, Williams and Fraser (2014), Palmer Station Antarctica LTER, as packaged
# by Horst, Hill and Gorman (2020). CC0.*

# %%
penguins, species = data.penguins("bill_length_mm", "flipper_length_mm")
print(penguins[:3])
print(dict(zip(data.SPECIES, np.bincount(species).tolist(), strict=True)))

# %% [markdown]
# ## 1. One measurement
#
# A **density** is a curve whose area over an interval is the probability of landing in that
# interval. Its whole area is 1. Its height is not a probability, and may well exceed 1.
#
# Measurements that add up many small influences tend to follow a bell-shaped curve, whose area
# is a classic result of calculus:
#
# $$g(z) = e^{-z^2/2}, \qquad \int_{-\infty}^{\infty} g(z)\,dz = \sqrt{2\pi}.$$
#
# This bell is centred on 0 and has a standard deviation of 1. Flippers need another centre, the
# **mean** $\mu$, and another width, the **standard deviation** $\sigma > 0$.
#
# ### `gaussian_formula` ({points:gaussian_formula} points)
#
# Derive the Gaussian density of $x$.
#
# 1. Let $z$ be the number of standard deviations by which $x$ exceeds the mean. Write $z$ in terms
#    of $x$, $\mu$ and $\sigma$, and put it into $g$.
# 2. As a function of $x$, this bell is as tall as $g$ and $\sigma$ times as wide. What is its area?
# 3. Scale the bell so that its area is 1.
#
# Write the density in `x`, `mu` and `sigma`. At $x = 3$, $\mu = 1$, $\sigma = 2$ it is $0.1210$.

# %%
### BEGIN SOLUTION
gaussian_formula = "exp(-(x - mu)**2 / (2 * sigma**2)) / (sigma * sqrt(2 * pi))"
### END SOLUTION

# %%
check("gaussian_formula")

# %% [markdown]
# ### `gaussian_pdf` ({points:gaussian_pdf} points)
#
# Turn your formula into code. Mind the change of parameter: the function is given the **variance**
# $\sigma^2$, because that is what carries over to several measurements.
#
# NumPy's `np.exp` and `np.sqrt` act on each entry of an array, and on plain floats too, so one
# expression can serve every shape of `x`.


# %%
def gaussian_pdf(x: float | np.ndarray, mean: float, var: float) -> float | np.ndarray:
    """The Gaussian density of `gaussian_formula`, at each entry of x.

    Args:
        x: A float, or a float array of any shape. Leave it unchanged.
        mean: The mean.
        var: The variance (not the standard deviation), above 0.

    Returns:
        A float for a float; otherwise an array with the shape of x.

    Example:
        >>> round(float(gaussian_pdf(3.0, 1.0, 4.0)), 4)
        0.121
        >>> np.round(gaussian_pdf(np.array([2.0, 2.1]), 2.0, 0.01), 4).tolist()
        [3.9894, 2.4197]
    """
    ### BEGIN SOLUTION
    return np.exp(-((x - mean) ** 2) / (2 * var)) / np.sqrt(2 * np.pi * var)
    ### END SOLUTION


# %%
check("gaussian_pdf")

# %% [markdown]
# On the left, a smaller variance makes a narrower and taller bell. On the right, flipper length
# alone picks out the Gentoos, but leaves the other two species tangled. We need a second
# measurement.

# %%
figures.densities(gaussian_pdf)

# %% [markdown]
# ## 2. Several measurements
#
# With $d$ measurements, a bird is a vector $\mathbf{x}$ of length $d$, and so is the mean
# $\boldsymbol{\mu}$. The variance becomes a $d \times d$ **covariance matrix** $\Sigma$. Its
# diagonal holds each measurement's variance, and $\Sigma_{jk}$ is positive when measurements $j$
# and $k$ tend to be large together. It is symmetric and, in this section, positive definite, so it
# has an inverse and its determinant is above 0.
#
# The role of $z^2$ is now played by the squared **Mahalanobis distance**, one number for each bird:
#
# $$\Delta^2 = (\mathbf{x} - \boldsymbol{\mu})^\top \Sigma^{-1} (\mathbf{x} - \boldsymbol{\mu}).$$
#
# It discounts a step in a direction in which the birds vary a lot. Build the density, which we
# write $\mathcal{N}(\mathbf{x} \mid \boldsymbol{\mu}, \Sigma)$, in the same three steps as before:
#
# 1. The bell's height at $\mathbf{x}$ is $g(\Delta)$.
# 2. Find the volume under it. If $\Sigma$ is the identity, the bell is a product of $d$ copies of
#    $g$, one for each measurement, so its volume is the product of their areas. Any other $\Sigma$
#    stretches that volume by the factor $\sqrt{\det \Sigma}$.
# 3. Scale the bell so that its volume is 1.
#
# Now take the logarithm, on paper. You should get a sum of three terms: one from the distance, one
# from the determinant, and one that depends only on $d$. At $d = 1$ it must agree with your
# `gaussian_formula`.
#
# ### Why logarithms?
#
# The smallest positive float is about $10^{-324}$, or $e^{-745}$. Anything smaller **underflows**:
# it becomes exactly 0, whose logarithm is $-\infty$. That happens here in two ways.
#
# - **Far tails.** At 40 standard deviations from the mean the density is about $e^{-800}$. A float
#   holds $-800$ with ease, but not $e^{-800}$. So never form the density and then take its
#   logarithm: add up the three terms.
# - **Small determinants.** A determinant is a product of $d$ numbers. With 200 independent
#   measurements, each of variance $0.01$, it is $10^{-400}$. `np.linalg.slogdet` adds logarithms
#   instead of multiplying. It returns two things: the determinant's sign, and its logarithm.
#
# Watch both happen:

# %%
narrow = 0.01 * np.eye(200)
print("exp(-800):      ", np.exp(-800.0))
print("determinant:    ", np.linalg.det(narrow))
print("its logarithm:  ", np.linalg.slogdet(narrow)[1])

# %% [markdown]
# ### `gaussian_logpdf` ({points:gaussian_logpdf} points)
#
# Compute the log-density of each row of `X`. A loop over the rows is fine. To do without one,
# `np.linalg.solve(cov, B)` gives $\Sigma^{-1} B$ for all the columns of $B$ at once. Write down the
# shape of each array as you go: you want $n$ distances, not an $n \times n$ table.
#
# **Stable part** (20% of these points): the result stays accurate far into the tails, and when the
# determinant underflows.


# %%
def gaussian_logpdf(X: np.ndarray, mean: np.ndarray, cov: np.ndarray) -> np.ndarray:
    """The natural logarithm of the Gaussian density at each row of X.

    Stable: it is accurate even where the density, or the determinant of cov,
    is too small for a float. Leave the arguments unchanged.

    Args:
        X: Floats of shape (n, d), one point per row, n >= 1 and d >= 1.
        mean: Shape (d,).
        cov: Shape (d, d), symmetric and positive definite.

    Returns:
        An array of shape (n,), also when n = 1.

    Example:
        >>> X = np.array([[1.0, 2.0], [3.0, 2.0], [2.0, 3.0]])
        >>> cov = np.array([[2.0, 1.0], [1.0, 2.0]])
        >>> np.round(gaussian_logpdf(X, np.array([1.0, 2.0]), cov), 4).tolist()
        [-2.3872, -3.7205, -2.7205]
    """
    ### BEGIN SOLUTION
    centred = X - mean
    squared_distance = np.sum(centred * np.linalg.solve(cov, centred.T).T, axis=-1)
    _, log_det = np.linalg.slogdet(cov)
    return -0.5 * (squared_distance + log_det + len(mean) * np.log(2 * np.pi))
    ### END SOLUTION


# %%
check("gaussian_logpdf")

# %% [markdown]
# ## 3. Fit a Gaussian to data
#
# Which $\boldsymbol{\mu}$ and $\Sigma$ describe the birds $\mathbf{x}_1, \dots, \mathbf{x}_n$ best?
# **Maximum likelihood** chooses those under which the data have the greatest density. For
# independent birds the densities multiply, so their logarithms add:
#
# $$\ell(\boldsymbol{\mu}, \Sigma)
#   = \sum_{i=1}^{n} \log \mathcal{N}(\mathbf{x}_i \mid \boldsymbol{\mu}, \Sigma).$$
#
# Only the distances depend on $\boldsymbol{\mu}$. The gradient of $\ell$ in $\boldsymbol{\mu}$ is
# $\Sigma^{-1} \sum_i (\mathbf{x}_i - \boldsymbol{\mu})$, which vanishes at the average bird. A
# longer calculation of the same kind gives the covariance:
#
# $$\hat{\boldsymbol{\mu}} = \frac{1}{n} \sum_{i=1}^{n} \mathbf{x}_i, \qquad
#   \hat{\Sigma} = \frac{1}{n} \sum_{i=1}^{n}
#   (\mathbf{x}_i - \hat{\boldsymbol{\mu}}) (\mathbf{x}_i - \hat{\boldsymbol{\mu}})^\top.$$
#
# Each term of the second sum is a column times a row: a $d \times d$ matrix. The divisor is $n$.
# The $n - 1$ that you may know from statistics belongs to another estimator, the unbiased one.
#
# ### `fit_gaussian` ({points:fit_gaussian} points)
#
# Compute both estimates. You may use `np.cov`, but read its documentation first: neither its
# defaults nor its result for a single feature are what is asked here.


# %%
def fit_gaussian(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The maximum-likelihood mean and covariance of the rows of X.

    The covariance divides by n. Add nothing to it: with few rows or a constant
    feature it is singular, and that is the right result. Leave X unchanged.

    Args:
        X: Floats of shape (n, d), one example per row, n >= 2 and d >= 1.

    Returns:
        (mean, cov), of shapes (d,) and (d, d). When d = 1 these are (1,) and
        (1, 1): a bare number is wrong.

    Example:
        >>> X = np.array([[0.0, 1.0], [2.0, 1.0], [2.0, 5.0], [4.0, 5.0]])
        >>> mean, cov = fit_gaussian(X)
        >>> mean.tolist(), cov.tolist()
        ([2.0, 3.0], [[2.0, 2.0], [2.0, 4.0]])
    """
    ### BEGIN SOLUTION
    mean = np.mean(X, axis=0)
    centred = X - mean
    return mean, centred.T @ centred / len(X)
    ### END SOLUTION


# %%
check("fit_gaussian")

# %% [markdown]
# Here is one Gaussian fitted to each species. The curves join points of equal density, at
# Mahalanobis distances 1 and 2. They tilt because birds with long bills tend to have long flippers.

# %%
figures.ellipses(fit_gaussian, gaussian_logpdf)

# %% [markdown]
# ## 4. From densities to probabilities
#
# The density of class $k$, called its **likelihood**, says how typical the measurements are of that
# class. We want the reverse: how probable the class is, given the measurements. That is its
# **posterior** $P(k \mid \mathbf{x})$. It also depends on how common the class is, its **prior**
# $P(k)$. The classes are numbered $0, \dots, c - 1$.
#
# A class's prior times its likelihood is the **joint** density of the class and the measurements.
# **Bayes' rule** says that a bird's posteriors are in proportion to its joints, and scaled so that
# they add up to 1. Joints of 0.02, 0.05 and 0.03 give posteriors of 0.2, 0.5 and 0.3.
#
# ### Normalising without underflow
#
# For a bird far from every class, all the joints underflow, and scaling them gives $0/0$. Yet only
# their ratios matter, and those are well defined. Let $s_k$ be the logarithm of the joint. If you
# subtract one number $m$ from every $s_k$, you multiply every joint by the same factor, and the
# posteriors do not change.
#
# Choose $m$ to be **this bird's largest** $s_k$. Then no term exceeds 1, and one term equals 1, so
# nothing overflows and their total cannot vanish. For example, $s = (-1000, -1001)$ becomes
# $(0, -1)$, and the posteriors are $0.731$ and $0.269$.
#
# ### `class_posteriors` ({points:class_posteriors} points)
#
# Build the $n \times c$ table of log-joints with your `gaussian_logpdf`, then normalise each row.
# Passing `keepdims=True` to `max` or `sum` keeps one value for each row in a shape that lines up
# with the table.
#
# **Stable part** (20% of these points): the result stays accurate for points far from every class,
# also when other rows of `X` are near.


# %%
def class_posteriors(
    X: np.ndarray, priors: np.ndarray, means: np.ndarray, covs: np.ndarray
) -> np.ndarray:
    """The posterior probability of each Gaussian class, at each row of X.

    Stable: it is accurate even where every class's density is too small for
    a float. Leave the arguments unchanged.

    Args:
        X: Floats of shape (n, d), one point per row, n >= 1 and d >= 1.
        priors: Shape (c,), positive and adding up to 1, c >= 2.
        means: Shape (c, d); means[k] is the mean of class k.
        covs: Shape (c, d, d); covs[k] is the covariance of class k, symmetric
            and positive definite.

    Returns:
        An array of shape (n, c) whose entry [i, k] is P(class k | X[i]).

    Example:
        >>> X = np.array([[0.0], [1.0], [2.0]])
        >>> means = np.array([[0.0], [2.0]])
        >>> covs = np.array([[[1.0]], [[1.0]]])
        >>> np.round(class_posteriors(X, np.array([0.75, 0.25]), means, covs), 3).tolist()
        [[0.957, 0.043], [0.75, 0.25], [0.289, 0.711]]
    """
    ### BEGIN SOLUTION
    log_likelihoods = [gaussian_logpdf(X, means[k], covs[k]) for k in range(len(priors))]
    log_joints = np.column_stack(log_likelihoods) + np.log(priors)
    joints = np.exp(log_joints - log_joints.max(axis=1, keepdims=True))
    return joints / joints.sum(axis=1, keepdims=True)
    ### END SOLUTION


# %%
check("class_posteriors")

# %% [markdown]
# ## 5. From probabilities to decisions
#
# A posterior is a belief; in the end we must act. Let the **loss** $L_{ij} \ge 0$ be the cost of
# deciding $j$ when the truth is $i$. We do not know the truth, so we judge a decision by its
# **expected loss**, or risk: its cost under each possible truth, weighted by how probable that is.
#
# $$R(j \mid \mathbf{x}) = \sum_{i} P(i \mid \mathbf{x}) \, L_{ij}.$$
#
# The **Bayes decision** is the $j$ of least risk.
#
# ### `zero_one_risk` ({points:zero_one_risk} points)
#
# Under **0/1 loss**, a right decision costs 0 and every wrong one costs 1. Suppose that you decide
# for a class whose posterior is $p$. It need not be the most probable class, and there may be any
# number of others.
#
# 1. Put the 0/1 loss into the sum for $R$. Which terms are left?
# 2. Use what you know about the total of all the posteriors.
#
# Write the expected loss in `p`. With posteriors $0.5$, $0.3$ and $0.2$, deciding for the second
# class has an expected loss of $0.7$.

# %%
### BEGIN SOLUTION
zero_one_risk = "1 - p"
### END SOLUTION

# %%
check("zero_one_risk")

# %% [markdown]
# ### `decision_threshold` ({points:decision_threshold} points)
#
# Errors are seldom equally bad. Take two classes, say healthy (0) and ill (1). Right decisions are
# free, and the two errors have positive costs:
#
# | | decide 0 | decide 1 |
# |---|---|---|
# | **truth is 0** | $0$ | $c_{\mathrm{fp}}$, a false positive |
# | **truth is 1** | $c_{\mathrm{fn}}$, a false negative | $0$ |
#
# 1. Let $q$ be the posterior of class 1. Write the risk of deciding 1, and the risk of deciding 0.
# 2. Write the inequality which says that deciding 1 has the smaller risk.
# 3. Solve it for $q$, to reach the form $q > t$.
#
# Write the threshold $t$ in `c_fp` and `c_fn`. If a false positive costs 2 and a false negative
# costs 38, it is $0.05$: we raise the alarm even when illness is unlikely.

# %%
### BEGIN SOLUTION
decision_threshold = "c_fp / (c_fp + c_fn)"
### END SOLUTION

# %%
check("decision_threshold")

# %% [markdown]
# ### `bayes_decision` ({points:bayes_decision} points)
#
# Now take any number of classes and any loss. It need not be symmetric, and its diagonal need not
# be zero: treating a patient who is really ill costs something too.
#
# **Ties:** when several decisions have exactly the same, least risk, choose the lowest class index.


# %%
def bayes_decision(posteriors: np.ndarray, loss: np.ndarray) -> np.ndarray:
    """The class of least expected loss, for each row of posteriors.

    An exact tie goes to the lowest class index. Leave the arguments unchanged.

    Args:
        posteriors: Floats of shape (n, c), n >= 1 and c >= 2. Each row adds up to 1.
        loss: Floats of shape (c, c). loss[i, j] >= 0 is the cost of deciding j
            when the truth is i. The diagonal counts like any other entry.

    Returns:
        Class indices of shape (n,), also when n = 1.

    Example:
        The first row's risks are 0.9 for class 0, and 1.8 for class 1.

        >>> posteriors = np.array([[0.9, 0.1], [0.7, 0.3], [0.2, 0.8]])
        >>> bayes_decision(posteriors, np.array([[0.0, 2.0], [9.0, 0.0]])).tolist()
        [0, 1, 1]
    """
    ### BEGIN SOLUTION
    risks = posteriors @ loss
    # argmin returns the first of equal values, which is the tie rule.
    return np.argmin(risks, axis=1)
    ### END SOLUTION


# %%
check("bayes_decision")

# %% [markdown]
# You can now classify a bird. Each region shows what is decided, with each species' share of the
# birds as its prior. On the right, a survey must not overlook Chinstraps, so missing one costs 20
# times as much as any other error. The posteriors are the same in both panels. Which boundaries
# move, and why does the number of errors go up?

# %%
figures.regions(fit_gaussian, class_posteriors, bayes_decision)

# %% [markdown]
# ## 6. A classifier that others can use
#
# Libraries such as scikit-learn wrap a model in a class with the same few methods. `fit` learns
# from labelled examples, and keeps what it learnt in the object. `predict` then labels new
# examples. Code that uses one such model can use any other.
#
# ### `GaussianClassifier` ({points:GaussianClassifier} points)
#
# Put your functions together. `fit` gives each class a Gaussian of its own, with your
# `fit_gaussian`, and takes the class's share of the examples as its prior. `predict_proba` uses
# your `class_posteriors`, and `predict` decides under 0/1 loss.
#
# - The labels are any whole numbers, negative ones too, such as 7, -1 and 20. `np.unique(y)` lists
#   them from the smallest up, and `X[y == 7]` picks out one class.
# - Keep what you learn on `self`, so that two classifiers do not disturb each other.
# - Fitting again replaces all that was learnt before.


# %%
class GaussianClassifier:
    """One Gaussian for each class, and Bayes' rule to choose between them.

    Example:
        >>> X = np.array([[7.0], [0.0], [2.0], [5.0], [0.0], [2.0]])
        >>> y = np.array([9, 4, 4, 9, 4, 4])
        >>> model = GaussianClassifier().fit(X, y)
        >>> np.round(model.predict_proba(np.array([[3.6], [4.0]])), 3).tolist()
        [[0.548, 0.452], [0.141, 0.859]]
        >>> model.predict(np.array([[3.6], [4.0]])).tolist()
        [4, 9]
    """

    def fit(self, X: np.ndarray, y: np.ndarray) -> "GaussianClassifier":
        """Learn each class's prior, mean and covariance, by maximum likelihood.

        Args:
            X: Floats of shape (n, d). Each class has enough rows for its covariance
                to have an inverse.
            y: Ints of shape (n,), with two or more different values.

        Returns:
            self, so that a call of predict can follow on the same line.
        """
        ### BEGIN SOLUTION
        self.labels, sizes = np.unique(y, return_counts=True)
        self.priors = sizes / len(y)
        fits = [fit_gaussian(X[y == label]) for label in self.labels]
        self.means = np.array([np.ravel(mean) for mean, _ in fits])
        self.covs = np.array([cov for _, cov in fits])
        return self
        ### END SOLUTION

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        """The posteriors at each row of X: shape (m, c), with the smallest label's column first."""
        ### BEGIN SOLUTION
        return np.asarray(class_posteriors(X, self.priors, self.means, self.covs))
        ### END SOLUTION

    def predict(self, X: np.ndarray) -> np.ndarray:
        """The most probable label, as it was written in y, for each row of X: shape (m,)."""
        ### BEGIN SOLUTION
        return self.labels[np.argmax(self.predict_proba(X), axis=1)]
        ### END SOLUTION


# %%
check("GaussianClassifier")

# %% [markdown]
# A classifier should be judged on birds that it has not seen. Here yours is fitted to every second
# bird, and tried on the others. Flipper length alone gets 79% right, and adding bill length 98%.
# That beats the 96% of section 5 only by luck: most of the hard birds fell into the half that was
# used for the fit.

# %%
figures.held_out(GaussianClassifier)

# %% [markdown]
# ## 7. Written question ({points:written} points)
#
# Finish this proof, in about five sentences.
#
# > **Claim.** Let $h^*(\mathbf{x})$ be a class with the largest true posterior at $\mathbf{x}$.
# > Under 0/1 loss, no classifier $h$ has a smaller expected loss than $h^*$.
# >
# > **Proof.** The expected loss of a classifier is its risk at each input, averaged over the
# > density $p(\mathbf{x})$ of the inputs:
# > $R(h) = \int R(h(\mathbf{x}) \mid \mathbf{x}) \, p(\mathbf{x}) \, d\mathbf{x}$.
# > Fix one input $\mathbf{x}$. Then ...
#
# Find the risk of each classifier's decision at that input, compare the two, and carry the
# comparison over to $R(h)$ and $R(h^*)$. End by saying whether $R(h^*)$ must be 0, and why.

# %% [markdown]
# ### Written answer
#
# BEGIN SOLUTION
# At this input, $h$ loses 1 exactly when the truth is another class, so its risk is
# $\sum_{i \ne h(\mathbf{x})} P(i \mid \mathbf{x}) = 1 - P(h(\mathbf{x}) \mid \mathbf{x})$, and
# likewise for $h^*$. By its definition,
# $P(h^*(\mathbf{x}) \mid \mathbf{x}) \ge P(h(\mathbf{x}) \mid \mathbf{x})$, so
# $R(h^*(\mathbf{x}) \mid \mathbf{x}) \le R(h(\mathbf{x}) \mid \mathbf{x})$. This holds at every
# input and $p(\mathbf{x}) \ge 0$, so it survives the integral: $R(h^*) \le R(h)$. The least loss
# need not be 0: where classes overlap, the largest posterior is below 1, and even $h^*$ is
# sometimes wrong.
#
# Rubric:
# - (3) Shows that the risk at an input is one minus the posterior of the class decided.
# - (3) Concludes that the largest posterior has the least risk at that input, against any h.
# - (2) Passes to the integral, because the inequality holds at every input.
# - (2) Says that the least loss is above 0 where classes overlap.
# END SOLUTION

# %% [markdown]
# {hand_in}

# %%
check()
