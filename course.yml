title: Probabilistic classifiers
seed: 731942608  # Chooses the hidden inputs. Keep it from students.
time_zone: UTC  # Of every deadline. Use a name such as Europe/Berlin.

limits:
  cpu_seconds: 2    # for one call of an answer, or one top-level statement
  wall_seconds: 10  # the same, for time spent waiting
  memory_mb: 400
  scratch_mb: 16

# An answer that calls one of these scores 0.
banned: [scipy.stats, sklearn]

# There are no deadlines and no penalty until you set them. See docs/policy.md.
# Give an assignment `due: 2027-03-02 23:59`, and for a penalty:
# late: {percent_per_day: 10, max_percent: 50, grace_minutes: 15, charged_by: autograder}

# Points for each question, in the handout's order. `written` is marked by a person.
assignments:
  gaussian:
    title: Write the Gaussian, and decide with it
    questions:
      gaussian_formula: 6
      gaussian_pdf: 8
      gaussian_logpdf: 15
      fit_gaussian: 12
      class_posteriors: 15
      zero_one_risk: 4
      decision_threshold: 6
      bayes_decision: 12
      GaussianClassifier: 12
    written: 10

  sigmoid:
    title: Derive the sigmoid posterior
    questions:
      posterior_bayes: 5
      posterior_ratio: 5
      log_odds: 5
      posterior_sigmoid: 5
      posterior_other_class: 5
      sigmoid_slope: 6
      gaussian_log_odds: 5
      log_odds_slope: 4
      log_odds_intercept: 4
      sigmoid: 10
      sigmoid_derivative: 10
      quadratic_discriminant: 14
      linear_discriminant: 12
    written: 10
    banned_in:
      sigmoid: [scipy.special.expit, scipy.special.log_expit]

  logistic:
    title: Log-loss and gradient descent
    questions:
      sigmoid: 5
      loss_one_line: 3
      loss_slope: 4
      log_loss: 15
      log_loss_gradient: 15
      gradient_descent: 15
      predict: 8
      polynomial_features: 8
      squared_error: 6
      loss_curvature: 3
      nonconvex_witness: 8
    written: 10

  estimation:
    title: Overfitting, maximum likelihood and MAP
    questions:
      fit_polynomial: 12
      choose_degree: 12
      coin_log_likelihood: 6
      mle_formula: 6
      map_formula: 8
      l2_from_prior: 6
      mle: 6
      map_estimate: 10
      mass_table: 10
      posterior_by_enumeration: 14
    written: 10

  naive_bayes:
    title: Naive Bayes, and why it needs smoothing
    questions:
      laplace_formula: 6
      laplace: 8
      fit_naive_bayes: 15
      log_joint: 15
      predict_naive_bayes: 8
      tune_smoothing: 12
      naive_bayes_weights: 11
      digit_features: 15
    written: 10

  perceptron:
    title: The perceptron, a sigmoid's steep limit
    questions:
      perceptron_step: 14
      train_perceptron: 20
      plot_boundary: 12
      logistic_step_size: 8
      logistic_step: 18
      train_multiclass_perceptron: 18
    written: 10

  # Quizzes: each student has their own numbers. See docs/quizzes.md.
  gaussian_quiz:
    title: "Quiz: the Gaussian, and decisions"
    quiz: {builds_on: [gaussian], minutes: 20}
    questions:
      task_kinds: 2
      density_formula: 3
      covariance: 3
      distance: 2
      posterior: 3
      decision: 3
      fit_bug: 2
      densities: 2

  sigmoid_quiz:
    title: "Quiz: the sigmoid posterior"
    quiz: {builds_on: [sigmoid], minutes: 20}
    questions:
      flagged: 3
      posterior_formula: 2
      slope_formula: 2
      new_evidence: 2
      discriminant: 3
      network: 3
      deep_slope: 2
      steepness_bug: 1
      networks: 2

  logistic_quiz:
    title: "Quiz: log-loss and gradient descent"
    quiz: {builds_on: [logistic], minutes: 20}
    questions:
      mean_loss: 3
      loss_formula: 3
      descent_step: 4
      penalty: 2
      boundary: 2
      valleys: 2
      gradient_bug: 2
      minima: 2

  estimation_quiz:
    title: "Quiz: fitting and estimating"
    quiz: {builds_on: [estimation], minutes: 20}
    questions:
      line_fit: 3
      exact_fit: 2
      validation: 2
      likelihood_formula: 2
      beta_prior: 3
      three_coins: 2
      summing_out: 3
      counts_bug: 1
      experts: 2

  naive_bayes_quiz:
    title: "Quiz: naive Bayes and smoothing"
    quiz: {builds_on: [naive_bayes], minutes: 20}
    questions:
      smoothing: 3
      strength_formula: 2
      training: 3
      classify: 3
      copied_pixel: 3
      parameters: 2
      score_bug: 2
      assumptions: 2

  perceptron_quiz:
    title: "Quiz: the perceptron"
    quiz: {builds_on: [perceptron], minutes: 20}
    questions:
      update: 3
      epoch: 3
      separable: 2
      update_bound: 2
      slope_formula: 3
      three_classes: 3
      training_bug: 2
      guarantees: 2
