train_perceptron:
  "strict=True -> strict=False": X and y always have the same length.
logistic_step:
  "size * y -> size / y": y is -1 or +1, so dividing by it is multiplying by it.
  "size * y -> size / y #2": y is -1 or +1, so dividing by it is multiplying by it.
train_multiclass_perceptron:
  "strict=True -> strict=False": X and y always have the same length.
