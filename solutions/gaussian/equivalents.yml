gaussian_logpdf:
  "axis=-1 -> axis=1": X has two axes, so the last one is axis 1.
GaussianClassifier:
  "sizes / len(y) -> sizes * len(y)": Normalising the posteriors removes a common factor.
  "sizes / len(y) -> sizes": Normalising the posteriors removes a common factor.
