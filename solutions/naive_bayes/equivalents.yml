tune_smoothing:
  "np.mean(np.ravel(predictions) == y_val) -> np.sum(np.ravel(predictions) == y_val)":
    Every strength's score grows by the same factor, so the same strength wins.
