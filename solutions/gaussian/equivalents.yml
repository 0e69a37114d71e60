gaussian_logpdf:
  "axis=-1 -> axis=1": X has two axes, so the last one is axis 1.
