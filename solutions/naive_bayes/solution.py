# %% [markdown]
# # Assignment 5: Naive Bayes, and why it needs smoothing
#
# In this assignment you teach a computer to read handwritten digits from just 100 examples, by
# counting. The first attempt fails badly, for a reason that you can point to: a single pixel. One
# small change to the counts then nearly triples the accuracy. At the end you design features of
# your own, for digits that were scanned carelessly.
#
# You need the rules of logarithms, and the estimates of assignment 4. Allow about four and a half
# hours.
#
# The images are the UCI *Optical Recognition of Handwritten Digits* (Alpaydin and Kaynak, 1998;
# CC BY 4.0). Each has $8 \times 8$ pixels, with ink from 0 to 16. We call a pixel **on** (1) where
# its ink is at least 8, and **off** (0) elsewhere. The first 100 images are the training set, the
# last 500 are the test set, and the 500 before those are the validation set.

# %% [markdown]
# {rules}

# %%
import numpy as np

from classkit import check, data
from classkit.figures import naive_bayes as figures

ASSIGNMENT = "naive_bayes"

# %% [markdown]
# ## 1. One pixel's veto
#
# Bayes' rule tells us to choose the class $y$ with the largest joint probability
# $P(y, x) = P(y) \, P(x \mid y)$. But there are $2^{64}$ possible images $x$, far too many to count
# each one. **Naive Bayes** assumes that, once the class is known, the $d$ pixels are independent:
#
# $$P(y, x) = P(y) \prod_{j=1}^{d} P(x_j \mid y).$$
#
# This is false, for neighbouring pixels tend to share their ink, but it leaves only one number to
# learn for each class and pixel:
#
# $$\theta_{yj} = P(x_j = 1 \mid y), \qquad 1 - \theta_{yj} = P(x_j = 0 \mid y).$$
#
# The obvious estimate is the one from maximum likelihood: the share of that class's training images
# in which the pixel is on. Run the next cell to watch it judge a new, perfectly readable digit.

# %%
figures.guilty_pixel()

# %% [markdown]
# The marked pixel happens to be off in every training image of this digit, so its estimated chance
# of being on is exactly 0. One zero makes the whole product zero, whatever the other 63 pixels say.
# The model has confused *I have not seen it* with *it cannot happen*. Here that is no rare
# accident: three validation images in four are ruled out for **all ten** digits.
#
# ## 2. Laplace smoothing
#
# The cure is to pretend that, before the real data came, you had already seen **every** possible
# outcome $k$ times. The **strength** $k \ge 0$ need not be a whole number. (This is a MAP estimate,
# as in assignment 4. Once you have the formula, can you find its prior?)
#
# ### `laplace_formula` ({points:laplace_formula} points)
#
# A variable has $v$ possible outcomes. One outcome was seen $c$ times in $n$ real observations.
#
# 1. How often has that outcome been seen, counting both real and pretended observations?
# 2. How many observations are there in all, real and pretended?
# 3. Take the relative frequency.
#
# Give the smoothed probability in the symbols `c`, `n`, `k` and `v`. A face of a die that never
# came up in 8 throws gets 0.1 at strength 2. Test your formula, too, by adding it up over all the
# outcomes, and by letting $k$ be zero or huge.

# %%
### BEGIN SOLUTION
laplace_formula = "(c + k) / (n + k * v)"
### END SOLUTION

# %%
check("laplace_formula")

# %% [markdown]
# ### `laplace` ({points:laplace} points)
#
# Apply `laplace_formula` to every outcome at once. An outcome with a count of 0 is still one of
# the possible outcomes.


# %%
def laplace(counts: np.ndarray, k: float) -> np.ndarray:
    """Turn counts into probabilities, with Laplace smoothing.

    Args:
        counts: Floats of shape (v,): how often each outcome was seen. Some may be 0,
            but the total is positive.
        k: The strength, 0 or more. It may be fractional.

    Returns:
        A new array of shape (v,) that sums to 1.

    Example:
        >>> np.round(laplace(np.array([3.0, 0.0, 1.0]), 2.0), 4).tolist()
        [0.5, 0.2, 0.3]
    """
    ### BEGIN SOLUTION
    return (counts + k) / (counts.sum() + k * len(counts))
    ### END SOLUTION


# %%
check("laplace")

# %% [markdown]
# ## 3. Training is counting
#
# The model has two sets of parameters.
#
# - The **prior** $P(y)$ is the share of the training images that belong to class $y$. Every class
#   occurs in the training labels, so no prior is zero. **Do not smooth the priors.**
# - For $\theta_{yj}$, look only at the images of class $y$, and only at pixel $j$. That pixel is a
#   small random variable of its own, observed once in each of those images. Ask yourself how many
#   outcomes it has, and smooth its counts with strength $k$.
#
# A row of `theta` does not sum to 1: it holds $d$ separate probabilities, one for each pixel.
#
# ### `fit_naive_bayes` ({points:fit_naive_bayes} points)
#
# `X[y == 3]` picks out the rows of class 3. Your function must work for any number of pixels and
# classes.


# %%
def fit_naive_bayes(
    X: np.ndarray, y: np.ndarray, n_classes: int, k: float
) -> tuple[np.ndarray, np.ndarray]:
    """Estimate the parameters of naive Bayes for pixels that are on or off.

    Args:
        X: Floats of shape (n, d), each 0 or 1, with one image in each row.
        y: Ints of shape (n,), from 0 to n_classes - 1, in any order. Every class occurs.
        n_classes: The number of classes.
        k: The strength of smoothing, 0 or more. It may be fractional.

    Returns:
        (priors, theta). priors has shape (n_classes,), and is not smoothed. theta has shape
        (n_classes, d), and theta[i, j] is the smoothed P(pixel j is on | class i).

    Example:
        >>> X = np.array([[1.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]])
        >>> priors, theta = fit_naive_bayes(X, np.array([0, 1, 0, 0]), 2, 0.5)
        >>> np.round(priors, 4).tolist(), np.round(theta, 4).tolist()
        ([0.75, 0.25], [[0.875, 0.375], [0.25, 0.75]])
    """
    ### BEGIN SOLUTION
    members = np.arange(n_classes)[:, None] == y
    sizes = members.sum(axis=1)
    times_on = members @ X
    # A pixel has two outcomes, on and off.
    return sizes / len(y), (times_on + k) / (sizes[:, None] + 2 * k)
    ### END SOLUTION


# %%
check("fit_naive_bayes")

# %% [markdown]
# Each row of `theta` can be drawn as an image: the model's template for that digit. Crosses mark
# the probabilities that are exactly 0 or 1, each of which can rule that digit out by itself.

# %%
figures.templates(fit_naive_bayes)

# %% [markdown]
# ## 4. Scoring an image
#
# Take natural logarithms, and the product of section 1 becomes a sum:
#
# $$\log P(y, x) = \log P(y) + \sum_{j=1}^{d} \log P(x_j \mid y).$$
#
# Each term is for the value that the pixel really has, on or off. A pixel that is off is evidence
# too: an empty centre speaks for a 0.
#
# **Keeping it stable.** Two things go wrong on a computer.
#
# 1. *Underflow.* The smallest positive float is about $10^{-324}$, and $0.5^{1100}$ is below it. So
#    with thousands of pixels a product of probabilities is exactly 0, and its logarithm comes too
#    late. Take the logarithms first, and add them.
# 2. *Zero times infinity.* At $k = 0$, `theta` can hold 0 or 1, and `np.log(0.0)` is `-inf`. If the
#    image contradicts such a certainty, it is impossible for that class, and `-inf` is the right
#    result. If the image agrees, the pixel has probability 1 and should add nothing. But if you
#    turn an unwanted term off by multiplying it by zero, you compute `0 * -inf`. That is `nan`,
#    which spoils every sum that it enters. So *choose* the term that applies, say with `np.where`.
#
# Adding a tiny number inside the logarithm does not fix the second problem, since it makes the
# impossible look possible. NumPy's warning about the logarithm of zero costs nothing, and
# `np.errstate` can silence it.
#
# ### `log_joint` ({points:log_joint} points)
#
# The **stable** part, these two cases, is worth 20% of the question.


# %%
def log_joint(X: np.ndarray, priors: np.ndarray, theta: np.ndarray) -> np.ndarray:
    """Compute log P(class, image) for every image and class.

    Stable: the result stays accurate for thousands of pixels. Where theta holds 0 or 1, it is
    -inf for an image that is impossible in that class, the right value for the rest, and
    never NaN.

    Args:
        X: Floats of shape (n, d), each 0 or 1.
        priors: Positive floats of shape (c,) that sum to 1.
        theta: Floats of shape (c, d): P(pixel is on | class).

    Returns:
        An array of shape (n, c), even when n is 1. It is not normalised over the classes.

    Example:
        >>> X, priors = np.array([[1.0, 0.0]]), np.array([0.75, 0.25])
        >>> np.round(log_joint(X, priors, np.array([[0.8, 0.4], [0.2, 0.7]])), 4).tolist()
        [[-1.0217, -4.1997]]
        >>> np.round(log_joint(X, priors, np.array([[1.0, 0.0], [0.0, 0.7]])), 4).tolist()
        [[-0.2877, -inf]]
    """
    ### BEGIN SOLUTION
    # The probability of what each pixel shows, with shape (n, c, d).
    observed = np.where(X[:, None, :] == 1, theta, 1 - theta)
    with np.errstate(divide="ignore"):
        return np.log(priors) + np.log(observed).sum(axis=2)
    ### END SOLUTION


# %%
check("log_joint")

# %% [markdown]
# ### `predict_naive_bayes` ({points:predict_naive_bayes} points)
#
# The posterior $P(y \mid x)$ is the joint divided by $P(x)$, which is the same for every class, and
# the logarithm keeps numbers in order. So the most probable class is the one with the largest
# log-joint. If several classes tie exactly, take the one with the **lowest index**. By the same
# rule, an image that scores `-inf` for every class is given class 0.
#
# Compare the log-joints as they are: `np.exp` would bring the underflow back.


# %%
def predict_naive_bayes(X: np.ndarray, priors: np.ndarray, theta: np.ndarray) -> np.ndarray:
    """Find the most probable class of each image.

    Args:
        X, priors, theta: As for log_joint, with shapes (n, d), (c,) and (c, d).

    Returns:
        Class indices, of shape (n,). A tie goes to the lowest index.

    Example:
        >>> X = np.array([[1.0, 0.0], [0.0, 1.0], [0.0, 0.0]])
        >>> priors, theta = np.array([0.75, 0.25]), np.array([[0.8, 0.4], [0.2, 0.7]])
        >>> predict_naive_bayes(X, priors, theta).tolist()
        [0, 1, 0]
    """
    ### BEGIN SOLUTION
    return np.argmax(log_joint(X, priors, theta), axis=1)
    ### END SOLUTION


# %%
check("predict_naive_bayes")

# %% [markdown]
# ## 5. How much smoothing?
#
# The strength $k$ is a **hyperparameter**, like the degree of a polynomial, and the training set
# cannot choose it. So fit a model to the training set for each candidate, and measure its
# **accuracy** on the validation set: the share of all those images whose predicted class is the
# true one. The test set stays out of this choice, so that it can give an honest final score.
#
# ### `tune_smoothing` ({points:tune_smoothing} points)
#
# Accuracy moves in steps, so ties are common. Of the candidates that share the best accuracy, take
# the **smallest**, wherever it stands in the list. Accuracy can also fall and then rise again, so
# try every candidate.


# %%
def tune_smoothing(
    X_train: np.ndarray,
    y_train: np.ndarray,
    X_val: np.ndarray,
    y_val: np.ndarray,
    n_classes: int,
    ks: list[float],
) -> float:
    """Choose the strength whose model, fitted to the training set, does best on validation.

    Args:
        X_train, y_train: Shapes (n, d) and (n,), as for fit_naive_bayes.
        X_val, y_val: Shapes (m, d) and (m,). A class may be missing from these labels.
        n_classes: The number of classes.
        ks: One or more positive candidates, in any order. Leave the list unchanged.

    Returns:
        The candidate with the highest validation accuracy; on a tie, the smallest.

    Example:
        >>> X_train, y_train = np.array([[0.0], [0.0], [0.0], [1.0]]), np.array([0, 0, 0, 1])
        >>> X_val, y_val = np.array([[1.0], [0.0]]), np.array([1, 0])
        >>> float(tune_smoothing(X_train, y_train, X_val, y_val, 2, [5.0, 0.5, 0.25]))
        0.25
    """

    ### BEGIN SOLUTION
    def accuracy(k):
        priors, theta = fit_naive_bayes(X_train, y_train, n_classes, k)
        predictions = predict_naive_bayes(X_val, np.ravel(priors), np.asarray(theta))
        return np.mean(np.ravel(predictions) == y_val)

    # max keeps the first of equals, which after sorting is the smallest.
    return max(sorted(ks), key=accuracy)
    ### END SOLUTION


# %%
check("tune_smoothing")

# %% [markdown]
# You should see a validation accuracy of about 28% at $k = 0$, 80% at $k = 0.1$ and 40% at
# $k = 100$. The point at $k = 0$ needs the stable part of `log_joint`. Only the chosen model then
# meets the test set, once, and gets 77%.

# %%
figures.accuracy(fit_naive_bayes, predict_naive_bayes, tune_smoothing)

# %% [markdown]
# ## 6. Naive Bayes is a linear classifier
#
# With two classes, the posterior is always a sigmoid of the log-odds:
#
# $$P(1 \mid x) = \operatorname{sigmoid}(f(x)), \qquad f(x) = \log P(1, x) - \log P(0, x).$$
#
# For naive Bayes, $f$ turns out to be linear, $f(x) = w^\top x + b$. That is the very form of
# logistic regression, with weights that come from counting instead of gradient descent.
#
# ### `naive_bayes_weights` ({points:naive_bayes_weights} points)
#
# 1. Write each pixel's term in the log-joint as one expression that holds for both $x_j = 0$ and
#    $x_j = 1$, as you did for `loss_one_line` in assignment 3.
# 2. Subtract the log-joint of class 0 from that of class 1. Multiply out the brackets, so that
#    every term either has a factor $x_j$ or is free of $x$.
# 3. All that multiplies $x_j$ is $w_j$. All that is free of $x$ is $b$.
#
# To test your algebra: $b$ must be the log-odds of the blank image, and $w_j$ must be the change in
# the log-odds when pixel $j$ goes from off to on.


# %%
def naive_bayes_weights(priors: np.ndarray, theta: np.ndarray) -> tuple[np.ndarray, float]:
    """Write two-class naive Bayes as P(1 | x) = sigmoid(w @ x + b).

    Args:
        priors: Positive floats of shape (2,) that sum to 1.
        theta: Floats of shape (2, d), strictly between 0 and 1. Row 0 belongs to class 0.

    Returns:
        (w, b): the weights, of shape (d,), and the bias, a float.

    Example:
        >>> priors, theta = np.array([0.75, 0.25]), np.array([[0.8, 0.4], [0.2, 0.7]])
        >>> w, b = naive_bayes_weights(priors, theta)
        >>> np.round(w, 4).tolist(), round(float(b), 4)
        ([-2.7726, 1.2528], -0.4055)
    """
    ### BEGIN SOLUTION
    on = np.log(theta[1] / theta[0])
    off = np.log((1 - theta[1]) / (1 - theta[0]))
    return on - off, float(np.log(priors[1] / priors[0]) + off.sum())
    ### END SOLUTION


# %%
check("naive_bayes_weights")

# %% [markdown]
# Here are your weights for telling an 8 (class 1) from a 3 (class 0). The large ones should lie
# where the two templates differ.

# %%
figures.weights(fit_naive_bayes, naive_bayes_weights)

# %% [markdown]
# ## 7. Features of your own
#
# Our images were tidy: each digit filled its frame, in dark ink. Now they come from a careless
# scanner.
#
# - Each digit, still $8 \times 8$, lies **anywhere** on a page of $12 \times 12$ pixels. None is
#   cut off.
# - Its ink has **faded**, to between 40% and 100% of its strength, which was up to 16.
# - The paper is **grainy**: every pixel of the page gains 0, 1 or 2.

# %%
scans, scanned_digits = data.scans()
figures.scans(scans, scanned_digits)

# %% [markdown]
# Naive Bayes on these pixels is right less than one time in five, and no choice of $k$ can save it.
# The model is fine; what it is shown is not. A **feature** is any yes-or-no question about an
# image, and "is this pixel on?" is only the simplest.
#
# ### `digit_features` ({points:digit_features} points)
#
# Turn each scan into features from which its digit can be read. There is no one right answer. The
# grader gives your function scans of **other people's handwriting**, which you do not have, and
# never their labels.
#
# So that your score does not depend on your earlier answers, it uses a plain cousin of naive Bayes.
# It averages the features of 300 scans into a template for each digit, and gives each of 400 more
# scans the digit of the nearest template, by squared distance. Your points follow its accuracy:
#
# | accuracy | share of the points |
# |---|---|
# | at least 35% | one third |
# | at least 55% | two thirds |
# | at least 75% | all |
#
# `check` makes the same measurement on public scans, other than those above. These are a little
# harder to read than the grader's, so its estimate is usually a few percentage points too low.
#
# Ask what changes between two scans of the same digit, and either undo it or find questions whose
# answers do not change. You might move the ink, judge it against the rest of its page, or count it
# along rows. Draw a few scans after each step, with `figures.scans`, to see what you have done. A
# loop over the scans is fine, and you may use `scipy.ndimage` here.


# %%
def digit_features(scans: np.ndarray) -> np.ndarray:
    """Answer the same yes-or-no questions about each scan.

    Args:
        scans: Floats of shape (n, 12, 12), from 0 to 18, with one page in each scans[i].
            n is at most 900. You may change this array.

    Returns:
        An array of shape (n, m) in which every entry is 0 or 1, or False or True.
        You choose the number of features m, from 1 to 300.

    Example:
        >>> from classkit import data
        >>> features = np.asarray(digit_features(data.scans()[0][:5]))
        >>> len(features), features.ndim, bool(np.isin(features, (0, 1)).all())
        (5, 2, True)
    """
    ### BEGIN SOLUTION
    # Judged against the page's darkest pixel, faint ink and dark ink look alike.
    ink = scans > 0.4 * scans.max(axis=(1, 2), keepdims=True)

    def around_centre(ink_along_axis):
        centres = ink_along_axis @ np.arange(12) / ink_along_axis.sum(axis=1)
        return (np.round(centres - 3.5).astype(int)[:, None] + np.arange(8)) % 12

    rows, columns = around_centre(ink.sum(axis=2)), around_centre(ink.sum(axis=1))
    pages = np.arange(len(scans))[:, None, None]
    return ink[pages, rows[:, :, None], columns[:, None, :]].reshape(len(scans), -1)
    ### END SOLUTION


# %%
check("digit_features")

# %% [markdown]
# Here is your own naive Bayes, with $k = 1$, on the plain pixels and on your features.

# %%
figures.features(digit_features, fit_naive_bayes, predict_naive_bayes)

# %% [markdown]
# ## 8. Written question ({points:written} points)
#
# Look again at your plot of accuracy against $k$, in section 5. Answer in five to seven sentences.
#
# 1. At $k = 0$ the validation accuracy collapses, yet the training accuracy is at its best. Why do
#    the zeros in `theta` spare the training images?
# 2. What does a very large $k$ do to `theta`, and why does that harm the predictions?
# 3. The training set holds 11, 12, 10, 12, 8, 9, 11, 10, 8 and 9 images of the digits 0 to 9. Which
#    digits does the classifier still predict when $k$ is huge, and why?
# 4. Which end of the plot overfits, and which underfits?

# %% [markdown]
# ### Written answer
#
# BEGIN SOLUTION
# A probability is 0 only for a pixel value that no training image of that class has, so a training
# image can never be ruled out by its own class, while a new image often is. With a very large k,
# the pretended observations swamp the real ones and every theta moves towards 1/2. The templates
# then look alike, so the pixels carry almost no evidence and the unsmoothed priors outweigh them.
# When k is huge, only the classes with the largest prior are predicted. Here 1 and 3 tie, with 12
# images each, and what little evidence is left chooses between those two. The small end overfits,
# taking accidents of the sample for laws, and the large end underfits.
#
# Rubric:
# - (2) A zero marks a value that the class's training images never have, so it cannot hit them.
# - (2) With a large k, every theta moves towards 1/2.
# - (2) So the pixels stop telling the classes apart, and the priors outweigh them.
# - (2) When k is huge, only 1 and 3 are predicted, since they share the largest prior.
# - (2) Calls a small k overfitting and a large k underfitting.
# END SOLUTION

# %% [markdown]
# {hand_in}

# %%
check()
