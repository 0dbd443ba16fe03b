# Caruana and Niculescu-Mizil (2006) on its five public problems, with smaller grids.
# docs/studies.md lists every departure.
name: caruana
title: Ten families of classifier under eight metrics
published: published/caruana.yaml

datasets:
  adult:
    title: ADULT
    source:
      - {location: "uci:2", shape: [48842, 15]}
      - {location: "https://archive.ics.uci.edu/static/public/2/data.csv", shape: [48842, 15]}
    target: income
    positive: [">50K"]
    repeats: split
    citation: "Becker, B. and Kohavi, R. Adult. UCI Machine Learning Repository, data set 2."
  calhous:
    title: CALHOUS
    source:
      location: pmlb:537_houses
      sha256: # at PMLB's commits 7c1f4bdc and 934854d0
        - d383fd58bb79760ffaf0b615942fd47d926a19e75a8f980b79fbe9ad479d9cbf
        - d383fd58bb79760ffaf0b615942fd47d926a19e75a8f980b79fbe9ad479d9cbf
    target: target
    above: 179700 # the median; the paper does not state its threshold
    repeats: split
    citation: &pmlb "Olson, R. S. et al. PMLB: a large benchmark suite for machine learning evaluation and comparison. BioData Mining 10, 2017."
  cov_type:
    title: COV_TYPE
    source: uci:31
    target: Cover_Type
    positive: [2] # the largest class
    sample: 30000
    repeats: split
  letter_p1:
    title: LETTER.p1
    source:
      location: pmlb:letter
      sha256: # at PMLB's commits 7c1f4bdc and 934854d0
        - f8ffe4f9920dc63fb85b864cc1afffb66e45c6e302d175905fd7db04ba67b8c6
        - 3625cf5ad30cc57081ad3c2d4ec81de36cf1e7a701fbf6c3ed7c285832c37f4e
    target: target
    positive: [15] # O
    repeats: split
    citation: *pmlb
  letter_p2:
    title: LETTER.p2
    source:
      location: pmlb:letter
      sha256: # at PMLB's commits 7c1f4bdc and 934854d0
        - f8ffe4f9920dc63fb85b864cc1afffb66e45c6e302d175905fd7db04ba67b8c6
        - 3625cf5ad30cc57081ad3c2d4ec81de36cf1e7a701fbf6c3ed7c285832c37f4e
    target: target
    positive: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13] # A to M
    repeats: split
    citation: *pmlb

partitions: [5000] # training rows; the rest test
validation: 0.2 # fit on 4,000, and calibrate and select on 1,000
seeds: [1, 2, 3, 4, 5]
metric: accuracy
metrics: [f1, lift, roc_auc, average_precision, break_even, rms, log_loss]
select: each_metric
calibration: [none, platt, isotonic]

models:
  svm:
    grid:
      - {kernel: [rbf], C: [1, 10], gamma: [0.01, 0.1, 0.5]}
      - {kernel: [poly], degree: [2, 3], coef0: [1], C: [1]}
  nn:
    params: {n_iter_no_change: 20}
    grid:
      hidden_layer_sizes: [[2], [8], [32], [128]]
      learning_rate_init: [0.003, 0.01, 0.03]
  lr:
    grid: {C: [0.0001, 0.001, 0.01, 0.1, 1, 10, 100, 10000]}
  nb: {}
  knn:
    grid:
      n_neighbors: [1, 2, 4, 8, 16, 32, 64, 128]
      weights: [uniform, distance]
  rf:
    params: {n_estimators: 256}
    grid: {max_features: [1, 2, 4, 6, 8, 12, 16, 20]}
  tree:
    grid: {criterion: [gini, entropy], min_samples_leaf: [1, 5, 20, 50]}
  bagged_trees:
    grid: {n_estimators: [25, 50, 100]}
  boosted_trees:
    params:
      estimator: {estimator: sklearn.tree.DecisionTreeClassifier, params: {max_depth: 8}}
    grid: {n_estimators: [2, 4, 8, 16, 32, 64, 128, 256]}
  boosted_stumps:
    grid: {n_estimators: [2, 4, 8, 16, 32, 64, 128, 256, 512]}
