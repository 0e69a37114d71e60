nonconvex_witness:
  "range(-10, 11) -> range(-11, 11)": A wider search still returns only a witness.
  "range(-10, 11) -> range(-10, 12)": A wider search still returns only a witness.
  "np.arange(-20, 21) -> np.arange(-21, 21)": One more value of J is never looked up.
  "np.arange(-20, 21) -> np.arange(-20, 22)": One more value of J is never looked up.
  "range(-10, 11) -> range(-9, 11)": No smaller weight is tried when w1 is -10.
  "J[(w1 + w2) / 2] - (J[w1] + J[w2]) / 2 >= 0.001 -> J[(w1 + w2) / 2] - (J[w1] + J[w2]) / 2 > 0.001":
    Differs only when a gap is exactly 0.001, which rounding decides.
