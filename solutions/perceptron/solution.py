# %% [markdown]
# # Assignment 6: The perceptron, a sigmoid's steep limit
#
# Rosenblatt's perceptron (1958) learns by a rule that fits in one sentence: look at one example,
# and if you get it wrong, move the weights towards getting it right. It has no probabilities, and
# it seems to have no gradient either.
#
# You will build it, and then find that you have met it before: it is what logistic regression
# becomes as the sigmoid steepens into a step. Last, you will extend it to ten classes, and teach it
# to read digits.
#
# You need the chain rule, the sigmoid of assignment 2, and a little matplotlib. Every logarithm is
# natural. Allow about three hours.
#
# The figures use the Palmer penguins (Gorman, Williams and Fraser, 2014, Palmer Station Antarctica
# LTER; packaged by Horst, Hill and Gorman; CC0) and the UCI *Optical Recognition of Handwritten
# Digits* (Alpaydin and Kaynak, 1998; CC BY 4.0).

# %% [markdown]
# {rules}

# %%
import matplotlib.pyplot as plt
import numpy as np

from classkit import check, data
from classkit.figures import perceptron as figures

ASSIGNMENT = "perceptron"

# %% [markdown]
# ## 1. Learning from one mistake
#
# A linear classifier gives an example $x$ the **score** $w^\top x + b$, and predicts by its sign.
# In this assignment the two classes are labelled $y = -1$ and $y = +1$, not 0 and 1, so that one
# number says how well the example is treated. It is called the **margin**:
#
# $$m = y \, (w^\top x + b).$$
#
# The margin is positive when the example lies on its own side of the boundary, and negative when it
# lies on the wrong side. A margin of exactly 0 puts it on the boundary, and **that counts as a
# mistake too**. Otherwise training from zero weights, where every margin is 0, could never begin.
#
# The perceptron leaves the weights alone when $m > 0$. When $m \le 0$ it makes an **update**, with
# a learning rate of 1:
#
# $$w \leftarrow w + y \, x, \qquad b \leftarrow b + y.$$
#
# Why does this help? Put the new weights into the margin, and use $y^2 = 1$:
#
# $$y \, \big( (w + y x)^\top x + b + y \big) = m + \lVert x \rVert^2 + 1.$$
#
# The margin has grown by at least 1. It may still be negative, and other examples may have
# suffered, but a step makes just this one update and moves on.
#
# ### `perceptron_step` ({points:perceptron_step} points)
#
# Beware that `+=` on an array writes into the caller's array. Build a new one instead.


# %%
def perceptron_step(w: np.ndarray, b: float, x: np.ndarray, y: int) -> tuple[np.ndarray, float]:
    """Show the perceptron one example, and update it if the margin is 0 or less.

    Args:
        w: The weights, floats of shape (d,). Leave them unchanged.
        b: The bias.
        x: One example, floats of shape (d,).
        y: Its label, -1 or +1.

    Returns:
        (w, b) after the step. If the margin is positive, they have their old values.

    Example:
        >>> w, b = perceptron_step(np.array([1.0, -2.0]), 0.5, np.array([3.0, 1.0]), -1)
        >>> w.tolist(), float(b)
        ([-2.0, -3.0], -0.5)
    """
    ### BEGIN SOLUTION
    if y * (w @ x + b) <= 0:
        return w + y * x, b + y
    return w, b
    ### END SOLUTION


# %%
check("perceptron_step")

# %% [markdown]
# Here your step learns to tell Gentoo penguins from Adelies, from two standardised measurements.
# Each panel shows the boundary just after an update, with a ring around the bird that caused it.

# %%
figures.updates(perceptron_step)

# %% [markdown]
# ## 2. Training
#
# Start from $w = 0$ and $b = 0$. An **epoch** is one pass through the examples, in the order given,
# with one step for each. Every step starts from the weights that the last one left.
#
# Count the updates in each epoch. An epoch with none has changed nothing, so every later epoch
# would be the same: record its 0, and stop.
#
# Will that ever happen? The **perceptron convergence theorem** says yes, if some line separates the
# classes. Append a 1 to every example, to stand for the bias. If none is then longer than $R$, and
# some vector $(w, b)$ of length 1 gives them all a margin of at least $\gamma > 0$, the perceptron
# makes at most $(R / \gamma)^2$ updates. It promises nothing for other data, which is why we also
# need a limit on the number of epochs.
#
# ### `train_perceptron` ({points:train_perceptron} points)
#
# You may call `perceptron_step`, but it does not tell you whether it made an update. To count the
# updates, look at the margin before each step.


# %%
def train_perceptron(
    X: np.ndarray, y: np.ndarray, epochs: int
) -> tuple[np.ndarray, float, list[int]]:
    """Train a perceptron from zero weights, visiting the examples in the order given.

    Training stops after the first epoch that makes no update, or after `epochs` epochs,
    whichever comes first.

    Args:
        X: Floats of shape (n, d), with one example in each row.
        y: Ints of shape (n,), each -1 or +1.
        epochs: The most epochs to run. It may be 0.

    Returns:
        (w, b, mistakes): the last weights, of shape (d,); the last bias; and the number of
        updates in each epoch that was run. An epoch with no update is listed too, as a final 0.
        With epochs = 0, the list is empty.

    Example:
        >>> X, y = np.array([[2.0, 1.0], [1.0, 3.0], [0.0, 1.0]]), np.array([1, -1, -1])
        >>> w, b, mistakes = train_perceptron(X, y, 10)
        >>> w.tolist(), float(b), [int(count) for count in mistakes]
        ([4.0, -3.0], 1.0, [2, 2, 1, 0])
    """
    ### BEGIN SOLUTION
    w, b, mistakes = np.zeros(X.shape[1]), 0.0, []
    for _ in range(epochs):
        updates = 0
        for x, label in zip(X, y, strict=True):
            if label * (w @ x + b) <= 0:
                w, b = w + label * x, b + label
                updates += 1
        mistakes.append(updates)
        if updates == 0:
            break
    return w, b, mistakes
    ### END SOLUTION


# %%
check("train_perceptron")

# %% [markdown]
# A line can separate Gentoos from Adelies. None separates Chinstraps from Adelies by their bills,
# since a few birds of each kind stand among the others.

# %%
figures.mistakes(train_perceptron)

# %% [markdown]
# ### `plot_boundary` ({points:plot_boundary} points)
#
# So far the figures were drawn for you. Now draw one yourself: the examples, and the **decision
# boundary**, where the score is 0. With two features that is a straight line. Find, on paper, the
# $x_2$ at which it passes any given $x_1$.
#
# Draw on the matplotlib Axes `ax` that you are given, and do not make a new figure. The grader
# reads these four things from it. Colours, markers and a title are yours to choose.
#
# 1. **The examples**, as points, with $x_1$ across and $x_2$ up. Use `ax.scatter` once for each
#    class, and let the two differ in colour or marker.
# 2. **The boundary**, drawn with `ax.plot`, from the smallest $x_1$ in `X` to the largest, or
#    further. Draw no other line.
# 3. **The axes' labels**, from `names`: see `ax.set_xlabel`.
# 4. **A legend** with the entries `class -1` and `class +1`: give each `scatter` a `label`, and
#    call `ax.legend`. It may name the line too.


# %%
def plot_boundary(
    ax: plt.Axes, X: np.ndarray, y: np.ndarray, w: np.ndarray, b: float, names: list[str]
) -> None:
    """Draw the two classes, and the line on which the score is 0.

    Args:
        ax: The Axes to draw on.
        X: Floats of shape (n, 2).
        y: Ints of shape (n,), each -1 or +1. Both occur.
        w: The weights, of shape (2,). w[1] is not 0, so the line is not vertical.
        b: The bias.
        names: What the two features are called.

    Example:
        Here the line passes through (1, -0.5) and (4, 1).

        >>> import matplotlib.pyplot as plt
        >>> X, y = np.array([[1.0, 2.0], [4.0, 0.0], [2.0, 3.0]]), np.array([1, -1, 1])
        >>> _, ax = plt.subplots()
        >>> plot_boundary(ax, X, y, np.array([-1.0, 2.0]), 2.0, ["length", "depth"])
        >>> ax.get_xlabel(), len(ax.lines)
        ('length', 1)
    """
    ### BEGIN SOLUTION
    for label, marker in ((-1, "o"), (1, "^")):
        ax.scatter(*X[y == label].T, marker=marker, label=f"class {label:+}")
    ends = np.array([X[:, 0].min(), X[:, 0].max()])
    ax.plot(ends, -(w[0] * ends + b) / w[1], color="black")
    ax.set(xlabel=names[0], ylabel=names[1])
    ax.legend()
    ### END SOLUTION


# %%
check("plot_boundary")

# %% [markdown]
# Here is your plot, of the lines at which those two runs stopped.

# %%
figures.last_boundaries(plot_boundary, train_perceptron)

# %% [markdown]
# ## 3. The steep limit of logistic regression
#
# Give logistic regression a **steepness** $a > 0$, and let $\sigma$ be the sigmoid that you derived
# in assignment 2. With labels of $\pm 1$, the probability that the model gives to an example's
# *true* label is $\sigma(a m)$. We want its logarithm to be large. Dividing by $a$ does not move
# the best weights, and keeps the steps from growing with $a$. The objective for one example is
# therefore
#
# $$J = \frac{1}{a} \log \sigma(a m).$$
#
# ### `logistic_step_size` ({points:logistic_step_size} points)
#
# Find $g = dJ / dm$.
#
# 1. Write out $\sigma(a m)$, with your `posterior_sigmoid` of assignment 2, and simplify its
#    logarithm.
# 2. Differentiate in $m$ by the chain rule: first the logarithm, then the exponential inside it.
# 3. Remember the factor $1 / a$, and simplify.
#
# Give $g$ in the symbols `m` and `a`. Spell it out with `exp`, since `sigmoid` is not one of the
# allowed functions. At $m = 1$ and $a = 2$ it is about 0.1192.

# %%
### BEGIN SOLUTION
logistic_step_size = "1 / (1 + exp(a * m))"
### END SOLUTION

# %%
check("logistic_step_size")

# %% [markdown]
# ### `logistic_step` ({points:logistic_step} points)
#
# The objective depends on the parameters only through the margin, so by the chain rule
#
# $$\nabla_w J = g \, \nabla_w m, \qquad
# \frac{\partial J}{\partial b} = g \, \frac{\partial m}{\partial b}.$$
#
# Work out those two derivatives of $m$. Then take one step of gradient **ascent**, at rate 1: add
# each gradient to its parameter. Compute $g$ once, from the old $w$ and $b$, and use it for both.
#
# **Keeping it stable.** With $a = 10^6$ the exponent is huge, of either sign, and $e^z$ overflows
# beyond about $z = 709$. There `math.exp` raises an error, while `np.exp` warns and returns `inf`.
# An `inf` can be harmless, since a finite number divided by it is 0, but `inf / inf` and `0 * inf`
# are `nan`. Try your form of $g$ on paper for a huge exponent of each sign. If it fails, rearrange
# it, or use one form for each sign, or write it with `scipy.special.expit`, which is a stable
# $\sigma$. Warnings cost nothing.
#
# This **stable** part is worth 20% of the question.


# %%
def logistic_step(
    w: np.ndarray, b: float, x: np.ndarray, y: int, a: float
) -> tuple[np.ndarray, float]:
    """Take one step of gradient ascent, at rate 1, on log(sigmoid(a * m)) / a.

    Stable: the result is still right at a = 1e6. There it equals that of perceptron_step,
    unless the margin m is near 0.

    Args:
        w: The weights, floats of shape (d,). Leave them unchanged.
        b: The bias.
        x: One example, floats of shape (d,).
        y: Its label, -1 or +1.
        a: The steepness, a positive float.

    Returns:
        (w, b) after the step.

    Example:
        >>> w, b = logistic_step(np.array([1.0, -2.0]), 0.5, np.array([3.0, 1.0]), -1, 2.0)
        >>> np.round(w, 4).tolist(), round(float(b), 4)
        ([-1.8577, -2.9526], -0.4526)
    """
    ### BEGIN SOLUTION
    margin = y * (w @ x + b)
    # An overflow gives 1 / inf, which is the right limit, 0.
    with np.errstate(over="ignore"):
        size = 1 / (1 + np.exp(a * margin))
    return w + size * y * x, b + size * y
    ### END SOLUTION


# %%
check("logistic_step")

# %% [markdown]
# Both rules move the weights in the same direction, and differ only in how far. The next figure
# measures that distance from your two functions. As $a$ grows, where do they still disagree?

# %%
figures.step_sizes(perceptron_step, logistic_step)

# %% [markdown]
# Now both rules train on the Chinstraps and Adelies, which no line separates. The logistic rule
# runs with a gentle sigmoid, and then with a very steep one. After each epoch the figure measures
# the share of the birds that lie on the wrong side. Which of the three runs settles down? (The
# steep run does not copy the perceptron's exactly. They differ from the first step on: its margin
# is 0, and there the logistic step is shorter.)

# %%
figures.inseparable(perceptron_step, logistic_step)

# %% [markdown]
# The run that settles does not have the fewest errors. It stays at 6 birds of 219 (2.7%), while the
# other two keep changing and sometimes reach 3 birds (1.4%). That is no fault: the logistic
# objective does not count errors. It measures how far each bird lies from the line, and it accepts
# a few near misses in return for wider margins elsewhere. Its very best line, too, has 6 birds on
# the wrong side.

# %% [markdown]
# ## 4. More than two classes
#
# With $c$ classes, labelled $0$ to $c - 1$, keep one row of weights $W_i$ for each class, and **no
# bias**. Every class scores the example, and the highest score wins:
#
# $$\hat{y} = \arg\max_i \; W_i^\top x.$$
#
# If several classes tie exactly, the one with the **lowest index** is predicted. So at the start,
# when all the weights are zero, the prediction is class 0.
#
# When $\hat{y}$ is the true label $y$, nothing changes, even if it won only by that tie rule.
# Otherwise the true class should have scored higher, and the predicted one lower:
#
# $$W_y \leftarrow W_y + x, \qquad W_{\hat{y}} \leftarrow W_{\hat{y}} - x.$$
#
# The other rows stay as they are.
#
# ### `train_multiclass_perceptron` ({points:train_multiclass_perceptron} points)


# %%
def train_multiclass_perceptron(
    X: np.ndarray, y: np.ndarray, n_classes: int, epochs: int
) -> np.ndarray:
    """Train a multiclass perceptron from zero weights, visiting the examples in the order given.

    Args:
        X: Floats of shape (n, d), with one example in each row.
        y: Ints of shape (n,), from 0 to n_classes - 1. A class may have no examples.
        n_classes: The number of classes, 2 or more.
        epochs: The exact number of passes through the examples. It may be 0.

    Returns:
        The last weights W, of shape (n_classes, d). There is no bias.

    Example:
        >>> X, y = np.array([[2.0, 1.0], [1.0, 3.0], [-1.0, 2.0]]), np.array([0, 2, 1])
        >>> train_multiclass_perceptron(X, y, 3, 1).tolist()
        [[-1.0, -3.0], [-1.0, 2.0], [2.0, 1.0]]
    """
    ### BEGIN SOLUTION
    W = np.zeros((n_classes, X.shape[1]))
    for _ in range(epochs):
        for x, label in zip(X, y, strict=True):
            predicted = np.argmax(W @ x)
            if predicted != label:
                W[label] += x
                W[predicted] -= x
    return W
    ### END SOLUTION


# %%
check("train_multiclass_perceptron")

# %% [markdown]
# Here your perceptron reads digits, after 5 epochs on 1,000 images. Each row of $W$ is drawn as an
# image. Unlike a template of naive Bayes, it shows what tells a digit *from the others*: ink on an
# orange pixel counts for the digit, and ink on a purple one counts against it.

# %%
figures.digit_weights(train_multiclass_perceptron)

# %% [markdown]
# ## 5. Written question ({points:written} points)
#
# Suppose that no line separates the two classes. In five to seven sentences, compare the perceptron
# rule with the logistic rule at a moderate steepness.
#
# 1. Take three examples: one just on the right side of the line, one just on the wrong side, and
#    one far on the wrong side. How large a step does each rule take for each?
# 2. Why can the boundary settle under one rule, but not under the other?
# 3. Training starts from zero weights. Would a smaller learning rate help either rule to settle?
#    Why?

# %% [markdown]
# ### Written answer
#
# BEGIN SOLUTION
# The perceptron takes no step for the first example, and the same full step for both of the others.
# The logistic rule takes about half a step for each of the two near the line, and nearly a full one
# for the third. Some example is always on the wrong side, so the perceptron never stops, and each
# update is a jump. The logistic steps change smoothly with the weights and climb a concave
# log-likelihood, which on overlapping classes has a finite maximum where the pulls balance, so the
# weights come to hover around it. A smaller rate makes them hover closer. It does not help the
# perceptron, because from zero weights it only rescales w and b, and leaves every decision the
# same.
#
# Rubric:
# - (2) The perceptron takes no step for the first example, and a full step for both others.
# - (2) The logistic rule takes about half a step for the first two, and nearly a full one for the
#   third.
# - (2) The perceptron never stops updating, since some example is always wrong.
# - (2) The logistic rule approaches, or hovers around, a maximum at which its steps balance.
# - (2) A smaller rate steadies the logistic rule, but only rescales the perceptron's weights.
# END SOLUTION

# %% [markdown]
# {hand_in}

# %%
check()
