# %% [markdown]
# # Assignment 3: Log-loss and gradient descent
#
# With two classes, Bayes' rule always gives a posterior of the form
# $P(1 \mid x) = \sigma(f(x))$, where $\sigma$ is the sigmoid. In assignment 2 you found $f$ the
# long way round, by first modelling each class. **Logistic regression** takes the short cut:
# suppose that $f$ is linear, and learn it straight from labelled examples.
#
# You will build the whole method: a loss that says how bad a guess is, its gradient, and a loop
# that walks downhill. Then you will use it to tell penguins apart, bend its boundary, and find
# out what goes wrong with the more familiar squared error.
#
# You need the chain rule and matrix products. Every logarithm is natural. Allow about four hours.

# %% [markdown]
# {rules}

# %%
import numpy as np

from classkit import check, data
from classkit.figures import logistic as figures

ASSIGNMENT = "logistic"

# %% [markdown]
# ## 1. The model
#
# An example $x$ has $d$ features, and its label $y$ is 0 or 1. The model turns the features into
# a **score** $z$, and the score into the probability $p$ that the label is 1:
#
# $$z = w^\top x + b, \qquad p = \sigma(z).$$
#
# The sigmoid $\sigma$ is the function that you derived in assignment 2, as `posterior_sigmoid`. If
# you do not have it at hand, work it out again: the score is the log-odds,
# $z = \log p - \log(1 - p)$.
#
# | in code | shape | meaning |
# |---|---|---|
# | `X` | `(n, d)` | one example in each row; `n` and `d` are at least 1 |
# | `y` | `(n,)` | integer labels, 0 or 1; they may all be the same |
# | `w` | `(d,)` | one weight for each feature |
# | `b` | a float | the bias, kept apart from `w`: `X` has no column of ones |
#
# `X @ w + b` gives all $n$ scores at once.
#
# **Large scores.** A float overflows to `inf` just above $e^{709}$. That need not be fatal: NumPy
# warns and carries on, and `1 / inf` is 0. But `inf / inf` is `nan`, which spoils everything that
# is computed from it, and `math.exp` and Python's own `**` raise an error instead of returning
# `inf`. So two forms that are equal on paper can differ on a computer. Follow yours through at
# $z = 800$ and at $z = -800$.

# %% [markdown]
# ### `sigmoid` ({points:sigmoid} points)
#
# Everything below rests on this function. It is your `sigmoid` of assignment 2, at steepness 1.


# %%
def sigmoid(z: float | np.ndarray) -> float | np.ndarray:
    """The sigmoid of each element of z.

    Stable part (20% of the points): within 1e-12 of the true value at z = 800 and
    z = -800, alone or in an array. NumPy's overflow warnings are fine.

    Args:
        z: A float, or an array of integers or floats of any shape.

    Returns:
        A float for a float; otherwise floats in the shape of z.

    Example:
        >>> np.round(sigmoid(np.array([-1, 0, 2])), 4).tolist()
        [0.2689, 0.5, 0.8808]
    """
    ### BEGIN SOLUTION
    # Far to the left the exponential is inf, and 1 / inf is the 0 that we want.
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-np.asarray(z)))
    ### END SOLUTION


# %%
check("sigmoid")

# %% [markdown]
# ## 2. The log-loss
#
# A good model gives a high probability to the labels that really occurred. The **likelihood** of
# one label is $p$ if $y = 1$, and $1 - p$ if $y = 0$. For independent examples the likelihoods
# multiply. A logarithm turns that product into a sum, and a minus sign turns "make it large" into
# "make it small". What each example then adds to the sum is its **log-loss**:
#
# $$\ell = \begin{cases} -\log p & \text{if } y = 1, \\
# -\log(1 - p) & \text{if } y = 0. \end{cases}$$
#
# A confident right answer costs almost nothing, a shrug ($p = 0.5$) costs $\log 2 \approx 0.693$,
# and the cost of a confident wrong answer has no ceiling.

# %% [markdown]
# ### `loss_one_line` ({points:loss_one_line} points)
#
# Cases are awkward to differentiate. Write $\ell$ as one expression in `y` and `p`.
#
# 1. Find an expression in $y$ that is 1 when $y = 1$ and 0 when $y = 0$, and another that does the
#    opposite.
# 2. Use them as switches, so that each label turns its own branch on and the other one off.
#
# At $p = 0.8$ you should get 0.2231 for $y = 1$, and 1.6094 for $y = 0$.

# %%
### BEGIN SOLUTION
loss_one_line = "-y * log(p) - (1 - y) * log(1 - p)"
### END SOLUTION

# %%
check("loss_one_line")

# %% [markdown]
# ### `loss_slope` ({points:loss_slope} points)
#
# To learn, we need to know how the loss responds when the **score** moves. Find $d\ell / dz$, in
# `y` and `p` alone. The score acts on the loss only through $p = \sigma(z)$, so
#
# $$\frac{d\ell}{dz} = \frac{d\ell}{dp} \cdot \frac{dp}{dz}.$$
#
# 1. Differentiate your `loss_one_line` with respect to $p$, holding $y$ fixed.
# 2. Differentiate $\sigma(z)$, and write the result in $p$ alone. (At $p = 0.8$ it is 0.16.)
# 3. Multiply the two and simplify. A great deal cancels.
#
# At $y = 1$ and $p = 0.8$ the slope is $-0.2$: a higher score would lower the loss.

# %%
### BEGIN SOLUTION
loss_slope = "p - y"
### END SOLUTION

# %%
check("loss_slope")

# %% [markdown]
# ### `log_loss` ({points:log_loss} points)
#
# The loss on a data set is the mean of its examples' losses $\ell_i$, plus a **penalty** on large
# weights whose strength $\lambda \ge 0$ is called `l2` in code:
#
# $$L(w, b) = \frac{1}{n} \sum_{i=1}^{n} \ell_i \; + \; \frac{\lambda}{2n} \sum_{j=1}^{d} w_j^2.$$
#
# The penalty keeps the model from growing more confident than the data justify. **The bias is
# never penalised**: it only says where the boundary lies, not how sharp it is.
#
# **Keeping it exact.** From a score of about 37, $\sigma(z)$ rounds to exactly 1. Then
# $\log(1 - p)$ is `-inf`, and the loss comes out as `inf` or `nan`, although the true loss for
# $y = 0$ is only about 37. Clipping $p$, or adding a tiny number to it, hides the symptom but
# gives a score of 40 the same loss as a score of 800. The cure is never to form $p$.
#
# 1. On paper, put your formula for $\sigma(z)$ into each of the two branches of $\ell$.
# 2. Simplify each until it is the logarithm of a sum of two terms, with no fraction left.
# 3. An exponential in that sum can still overflow, but `np.logaddexp(u, v)` computes
#    $\log(e^u + e^v)$ without forming either term. Any positive number can be written as an
#    exponential.
#
# Get the plain version right first, using your `sigmoid`, then make it stable.


# %%
def log_loss(X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float, l2: float = 0.0) -> float:
    """The mean log-loss, plus l2 / (2n) times the sum of the squared weights.

    Stable part (20% of the points): as exact for scores anywhere from -800 to 800
    as for small ones.

    Args:
        X: Floats of shape (n, d).
        y: Labels, 0 or 1, of shape (n,).
        w: Weights of shape (d,).
        b: The bias, which is not penalised.
        l2: The strength of the penalty, at least 0.

    Returns:
        One number.

    Example:
        >>> X, y = np.array([[1.0, 2.0], [3.0, 0.0], [0.0, 1.0]]), np.array([1, 0, 1])
        >>> w = np.array([0.5, -1.0])
        >>> round(float(log_loss(X, y, w, 0.5)), 4)
        1.4714
        >>> round(float(log_loss(X, y, w, 0.5, 3.0)), 4)
        2.0964
    """
    ### BEGIN SOLUTION
    z = X @ w + b
    losses = y * np.logaddexp(0, -z) + (1 - y) * np.logaddexp(0, z)
    return float(np.mean(losses) + l2 / (2 * len(y)) * np.dot(w, w))
    ### END SOLUTION


# %%
check("log_loss")

# %% [markdown]
# ## 3. Walking downhill
#
# No formula gives the $w$ and $b$ that minimise $L$, so we search for them. The **gradient** lists
# the slope of $L$ along each parameter, and points in the direction in which $L$ rises fastest.
#
# Write $\delta_i$ for your `loss_slope` at example $i$. That example's score is
# $z_i = \sum_j w_j X_{ij} + b$, so it changes at the rate $X_{ij}$ with $w_j$, and at the rate 1
# with $b$. Apply the chain rule to each example, average, and add the slope of the penalty:
#
# $$\frac{\partial L}{\partial w_j} = \frac{1}{n} \sum_{i=1}^{n} \delta_i X_{ij}
# + \frac{\lambda}{n} w_j, \qquad
# \frac{\partial L}{\partial b} = \frac{1}{n} \sum_{i=1}^{n} \delta_i.$$

# %% [markdown]
# ### `log_loss_gradient` ({points:log_loss_gradient} points)
#
# One matrix product gives the sums for all $d$ weights. To test any gradient, nudge one parameter
# up and down by $h = 10^{-5}$: the difference between the two losses, divided by $2h$, should
# agree with that parameter's slope to several digits.


# %%
def log_loss_gradient(
    X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float, l2: float = 0.0
) -> tuple[np.ndarray, float]:
    """The gradient of log_loss, penalty included. The arguments are those of log_loss.

    Returns:
        (dw, db): the slopes along the weights, of shape (d,), and along the bias, a float.

    Example:
        >>> X, y = np.array([[1.0, 2.0], [3.0, 0.0], [0.0, 1.0]]), np.array([1, 0, 1])
        >>> dw, db = log_loss_gradient(X, y, np.array([0.5, -1.0]), 0.5, 3.0)
        >>> np.round(dw, 4).tolist(), round(float(db), 4)
        ([1.1371, -1.6949], -0.1576)
    """
    ### BEGIN SOLUTION
    delta = np.ravel(sigmoid(X @ w + b)) - y
    dw = (X.T @ delta + l2 * np.asarray(w)) / len(y)
    return dw, float(np.mean(delta))
    ### END SOLUTION


# %%
check("log_loss_gradient")

# %% [markdown]
# ### `gradient_descent` ({points:gradient_descent} points)
#
# **Gradient descent** takes a small step against the gradient, again and again. With the
# **learning rate** $\eta$, one update is
#
# $$w \leftarrow w - \eta \, \frac{\partial L}{\partial w}, \qquad
# b \leftarrow b - \eta \, \frac{\partial L}{\partial b}.$$
#
# The update is **simultaneous**: find both slopes at the old $(w, b)$, from all the examples, and
# only then move. Take care with `-=`, which writes into an array that may still be the caller's.


# %%
def gradient_descent(
    X: np.ndarray,
    y: np.ndarray,
    w: np.ndarray,
    b: float,
    learning_rate: float,
    steps: int,
    l2: float = 0.0,
) -> tuple[np.ndarray, float, list[float]]:
    """Make exactly `steps` simultaneous updates, starting from w and b.

    Keep the learning rate fixed and never stop early, even if the loss stands
    still or rises. Leave the caller's w unchanged.

    Args:
        X, y, l2: As in log_loss.
        w, b: The starting point.
        learning_rate: A positive number.
        steps: The number of updates, which may be 0.

    Returns:
        (w, b, history): the final weights, of shape (d,), the final bias, and
        `steps` losses. history[t] is log_loss, penalty included, AFTER update
        t + 1, so the loss at the starting point is not listed.

    Example:
        >>> X, y = np.array([[1.0, 2.0], [3.0, 0.0], [0.0, 1.0]]), np.array([1, 0, 1])
        >>> w, b, history = gradient_descent(X, y, np.array([0.5, -1.0]), 0.5, 0.1, 2, 3.0)
        >>> np.round(w, 4).tolist(), round(float(b), 4), np.round(history, 4).tolist()
        ([0.2861, -0.6828], 0.5297, [1.7036, 1.4037])
    """
    ### BEGIN SOLUTION
    history = []
    for _ in range(steps):
        dw, db = log_loss_gradient(X, y, w, b, l2)
        w = w - learning_rate * np.ravel(dw)
        b = b - learning_rate * float(np.squeeze(db))
        history.append(log_loss(X, y, w, b, l2))
    return w, b, history
    ### END SOLUTION


# %%
check("gradient_descent")

# %% [markdown]
# Now for real data: 342 penguins of three species, measured near Palmer Station in Antarctica. The
# task is to pick out the Chinstraps ($y = 1$) by the length and the depth of their bills. The
# figures first scale each feature to mean 0 and standard deviation 1, so that one learning rate
# suits both. For experiments of your own, `data.penguins()` returns the measurements and species
# that the next cell names.
#
# *Data: Gorman, Williams and Fraser (2014), Palmer Station Antarctica LTER, as packaged by Horst,
# Hill and Gorman (2020). CC0.*

# %%
print(data.MEASUREMENTS, data.SPECIES, sep="\n")

# %% [markdown]
# Here is your loop at three learning rates. One crawls, one settles quickly, and one keeps jumping
# over the valley. The history is the first thing to look at when training goes wrong.

# %%
figures.loss_history(gradient_descent)

# %% [markdown]
# ## 4. Deciding
#
# To turn a probability into a label, compare it with a **threshold**. If both kinds of error cost
# the same, the best threshold is 0.5. If missing a Chinstrap is worse than a false alarm, lower it.

# %% [markdown]
# ### `predict` ({points:predict} points)
#
# **A tie goes to class 1** here: a probability that equals the threshold is enough.


# %%
def predict(X: np.ndarray, w: np.ndarray, b: float, threshold: float = 0.5) -> np.ndarray:
    """Label 1 where the probability of class 1 is at least the threshold, and 0 elsewhere.

    Args:
        X, w, b: As in log_loss.
        threshold: A probability, strictly between 0 and 1.

    Returns:
        Labels of shape (n,).

    Example:
        >>> X, w = np.array([[1.0, 2.0], [3.0, 0.0], [1.0, 1.0]]), np.array([0.5, -1.0])
        >>> predict(X, w, 0.5).tolist()
        [0, 1, 1]
        >>> predict(X, w, 0.5, 0.8).tolist()
        [0, 1, 0]
    """
    ### BEGIN SOLUTION
    return (np.ravel(sigmoid(X @ w + b)) >= threshold).astype(int)
    ### END SOLUTION


# %%
check("predict")

# %% [markdown]
# The **decision boundary** is where the probability equals the threshold. The score is constant
# along it, so it is a straight line. Compare the two kinds of error at these two thresholds.

# %%
figures.boundary(gradient_descent, predict)

# %% [markdown]
# ## 5. Bending the boundary
#
# The score has to be linear in the *weights*, but we are free to choose the *features*. Give the
# model $x_1^2$, $x_1 x_2$ and $x_2^2$ as well as $x_1$ and $x_2$, and its boundary can be an
# ellipse, a parabola or a hyperbola, with no change to the code that you have written.
#
# A **monomial** $x_1^i x_2^j$ has degree $i + j$. List the monomials by rising degree, and within
# one degree by falling power of $x_1$:
#
# $$\underbrace{x_1,\; x_2}_{\text{degree 1}},\quad
# \underbrace{x_1^2,\; x_1 x_2,\; x_2^2}_{\text{degree 2}},\quad
# \underbrace{x_1^3,\; x_1^2 x_2,\; x_1 x_2^2,\; x_2^3}_{\text{degree 3}},\quad \dots$$

# %% [markdown]
# ### `polynomial_features` ({points:polynomial_features} points)
#
# Leave out the constant 1: the bias already does its job.


# %%
def polynomial_features(X: np.ndarray, degree: int) -> np.ndarray:
    """Every monomial in two features, of degree 1 up to `degree`, in the order given above.

    Args:
        X: Floats of shape (n, 2), whose columns are x1 and x2.
        degree: The highest degree, at least 1.

    Returns:
        Floats of shape (n, degree * (degree + 3) / 2), one column for each monomial.

    Example:
        >>> polynomial_features(np.array([[2.0, 3.0]]), 3).tolist()
        [[2.0, 3.0, 4.0, 6.0, 9.0, 8.0, 12.0, 18.0, 27.0]]
    """
    ### BEGIN SOLUTION
    x1, x2 = np.transpose(X)
    return np.column_stack(
        [x1 ** (total - j) * x2**j for total in range(1, degree + 1) for j in range(total + 1)]
    )
    ### END SOLUTION


# %%
check("polynomial_features")

# %% [markdown]
# More features let the boundary wrap around the Chinstraps, but also let it make claims about
# regions where no penguin was ever seen. In the last panel the penalty blunts the boundary's tip,
# at the price of more errors on the training data.

# %%
figures.polynomial_boundaries(polynomial_features, gradient_descent, predict)

# %% [markdown]
# ## 6. Why not squared error?
#
# Linear regression measures its errors by squaring them. We could do the same with our
# probabilities $p_i = \sigma(z_i)$:
#
# $$E(w, b) = \frac{1}{n} \sum_{i=1}^{n} (p_i - y_i)^2.$$

# %% [markdown]
# ### `squared_error` ({points:squared_error} points)
#
# There is no penalty here, and no factor of one half.


# %%
def squared_error(X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float) -> float:
    """The mean squared difference between the probabilities and the labels.

    Args:
        X, y, w, b: As in log_loss.

    Returns:
        One number.

    Example:
        >>> X, y = np.array([[1.0, 2.0], [3.0, 0.0], [0.0, 1.0]]), np.array([1, 0, 1])
        >>> round(float(squared_error(X, y, np.array([0.5, -1.0]), 0.5)), 4)
        0.5659
    """
    ### BEGIN SOLUTION
    p = np.ravel(sigmoid(X @ w + b))
    return float(np.mean((p - y) ** 2))
    ### END SOLUTION


# %%
check("squared_error")

# %% [markdown]
# To see the shape of each cost, take a model with one weight and no bias. In the top row it picks
# out the Gentoo penguins by the length of their flippers. In the bottom row it is fitted to five
# made-up examples that disagree with each other. Imagine starting gradient descent at the dot,
# $w = -8$, on each curve.

# %%
figures.cost_curves(log_loss, squared_error)

# %% [markdown]
# A **chord** is the straight line between two points of a curve. A function is **convex** if it
# never rises above any of its chords. Every local minimum is then a global one. A smooth function
# is convex if its second derivative is never negative, along any straight line.
#
# ### `loss_curvature` ({points:loss_curvature} points)
#
# Prove that the log-loss is convex. Move $w$ and $b$ along any straight line, and let $t$ be the
# distance moved. One example's score then changes at some constant rate $u = dz / dt$, which may
# have either sign.
#
# 1. Find $d\ell / dt$ from your `loss_slope`, by the chain rule.
# 2. Differentiate in $t$ once more. Which of $u$, $y$ and $p$ change as you move?
#
# Write $d^2 \ell / dt^2$, using any of `u`, `y` and `p`. At $u = -3$, $y = 1$ and $p = 0.8$ it is
# 1.44.

# %%
### BEGIN SOLUTION
loss_curvature = "u**2 * p * (1 - p)"
### END SOLUTION

# %%
check("loss_curvature")

# %% [markdown]
# Check that your result cannot be negative. A mean of convex functions is convex, and so is the
# penalty, so $L$ is convex in $w$ and $b$, whatever the data.
#
# To prove that a function is *not* convex, one chord is enough. With one feature and no bias, the
# squared error is
#
# $$J(w) = \frac{1}{n} \sum_{i=1}^{n} \big(\sigma(w x_i) - y_i\big)^2.$$
#
# Halfway between two weights $w_1$ and $w_2$, the curve lies above their chord by
#
# $$\text{gap} = J\!\left(\frac{w_1 + w_2}{2}\right) - \frac{J(w_1) + J(w_2)}{2}.$$
#
# Call the pair a **witness** if its gap is at least $10^{-3}$, which is far too much to be a
# rounding error.

# %% [markdown]
# ### `nonconvex_witness` ({points:nonconvex_witness} points)
#
# Find a witness for the data that you are given. No single pair works for every data set, so you
# will have to search. The checks use only data for which some two integers from $-10$ to $10$,
# both ends included, are a witness, so a small search is enough. Any finite pair with a large
# enough gap is right, whether or not they are integers.


# %%
def nonconvex_witness(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """Two weights at whose midpoint J lies at least 1e-3 above their chord.

    Args:
        x: One feature, as floats of shape (n,). It is not a matrix.
        y: Labels, 0 or 1, of shape (n,).

    Returns:
        (w1, w2), in either order.

    Example:
        For the data below, J(-10) = 1.000, J(-5) = 0.993 and J(0) = 0.250, so
        (-10.0, 0.0) is one of many witnesses: its gap is 0.368.

        >>> x, y = np.array([1.0, -2.0]), np.array([1, 0])
        >>> w1, w2 = nonconvex_witness(x, y)
        >>> def J(w):
        ...     return squared_error(x.reshape(-1, 1), y, np.array([w]), 0.0)
        >>> bool(J((w1 + w2) / 2) - (J(w1) + J(w2)) / 2 >= 1e-3)
        True
    """

    ### BEGIN SOLUTION
    # Every midpoint of two integers is a multiple of 1/2, so these are all the values needed.
    J = {w: squared_error(x[:, None], y, np.array([w]), 0.0) for w in np.arange(-20, 21) / 2}
    for w1 in range(-10, 11):
        for w2 in range(-10, w1):
            if J[(w1 + w2) / 2] - (J[w1] + J[w2]) / 2 >= 1e-3:
                return float(w1), float(w2)
    raise ValueError("No two integers from -10 to 10 are a witness for these data.")
    ### END SOLUTION


# %%
check("nonconvex_witness")

# %%
figures.chord(squared_error, nonconvex_witness)

# %% [markdown]
# ## 7. Written question ({points:written} points)
#
# Why do we train logistic regression on the log-loss rather than on the squared error? Answer in
# about 150 words, and cover three things:
#
# 1. what gradient descent does from $w = -8$ on each of the four cost curves, and which property of
#    the costs makes the difference;
# 2. the slope of each loss with respect to the score, at an example that the model gets confidently
#    wrong (try $y = 1$ and $p = 0.001$), and what it means for learning;
# 3. what a log-loss of 0.1 on 50 examples, with no penalty, says about the probability that the
#    model gives to all their labels together.

# %% [markdown]
# ### Written answer
#
# BEGIN SOLUTION
# On both log-loss curves descent heads straight for the lowest point. On the squared error it
# crawls across a plateau for the penguins, and stops in the higher of two valleys for the five
# examples. The log-loss is convex, so every local minimum is a global one. The squared error is not
# convex, as the witness shows, so where descent ends depends on where it starts.
#
# The slope of the log-loss in the score is $p - y$, about $-1$ at $y = 1$ and $p = 0.001$: the
# worst errors pull hardest. The slope of the squared error is $2 (p - y) \, p (1 - p)$, about
# $-0.002$ there, because the sigmoid is flat. The model hardly learns from the very examples that
# it gets most wrong.
#
# Finally, the log-loss is minus the mean log-likelihood, so the labels together have the
# probability $e^{-50 \times 0.1} \approx 0.007$. A smaller loss makes them more probable: training
# is maximum likelihood.
#
# Rubric:
# - (4) Says that descent can stall or end in the wrong valley on the squared error, which is not
#   convex, but not on the log-loss, which is.
# - (4) Compares the two slopes at a confident error (near 1 in size, against near 0), and concludes
#   that squared error learns slowly there.
# - (2) Finds the likelihood of the labels: exp(-5), about 0.007.
# END SOLUTION

# %% [markdown]
# {hand_in}

# %%
check()
