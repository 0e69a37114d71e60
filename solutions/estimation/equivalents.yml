choose_degree:
  "np.mean((predictions - y_val) ** 2) -> np.sum((predictions - y_val) ** 2)":
    Every degree's error grows by the same factor, so the same degree wins.
posterior_by_enumeration:
  "selected.sum(axis=others) -> selected.mean(axis=others)":
    Normalising removes the constant factor.
