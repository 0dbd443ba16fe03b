# Damaraju and Buturovic's comparison of seven learners on small tables, on its six public sets.
# The post gives no search spaces, so these are ours. See docs/studies.md.
name: small-tabular
title: Seven learners on six small tables
published: published/inflammatix.yaml

datasets: # repeats are split as in the post; the report shows the leakage audit beside it
  ann_thyroid:
    source: pmlb:ann_thyroid
    target: target
    repeats: split
    citation: &pmlb "Olson, R. S. et al. PMLB: a large benchmark suite for machine learning evaluation and comparison. BioData Mining 10, 2017."
  appendicitis: {source: "pmlb:appendicitis", target: target, repeats: split, citation: *pmlb}
  clean2:
    source: pmlb:clean2
    target: target
    drop: [molecule_name, conformation_name]
    repeats: split
    citation: *pmlb
  phoneme: {source: "pmlb:phoneme", target: target, repeats: split, citation: *pmlb}
  schizo:
    source: pmlb:schizo
    target: target
    drop: [ID, sex, target.1]
    repeats: split
    citation: *pmlb
  spectf: {source: "pmlb:spectf", target: target, repeats: split, citation: *pmlb}

partitions:
  - all # the post's way: it reports the five folds that it tuned on, which is optimistic
  - cv5 # nested cross-validation, the honest estimate
seeds: [42]
metric: roc_auc
metrics: [balanced_accuracy]

models: # each random draw is tried with every point of the grid
  lgbm:
    params: {max_bin: 63}
    budget: 5
    random:
      learning_rate: {loguniform: [0.02, 0.3]}
      num_leaves: {integer: [4, 48]}
      min_child_samples: {integer: [2, 30]}
      colsample_bytree: {uniform: [0.3, 0.9]}
    grid: {n_estimators: [25, 50, 100, 150, 200]}
  lr:
    budget: 10
    random:
      C: {loguniform: [0.001, 1000]}
    grid: {class_weight: [null, balanced]} # a linear model otherwise neglects rare classes
  nn:
    params: {hidden_layer_sizes: [64, 32], early_stopping: false, max_iter: 100}
    budget: 6
    random:
      alpha: {loguniform: [0.00001, 1]}
      learning_rate_init: {loguniform: [0.0005, 0.02]}
  svm:
    budget: 6
    random:
      C: {loguniform: [1, 300]}
      gamma: {loguniform: [0.002, 1]}
  rf:
    budget: 5
    random:
      max_features: {loguniform: [0.05, 0.5]}
      min_samples_leaf: {integer: [1, 6]}
    grid: {n_estimators: [50, 100, 200]}
  xgb:
    params: {max_bin: 64}
    budget: 5
    random:
      learning_rate: {loguniform: [0.02, 0.3]}
      max_depth: {integer: [2, 10]}
      subsample: {uniform: [0.6, 1]}
      colsample_bytree: {uniform: [0.3, 0.9]}
    grid: {n_estimators: [25, 50, 100, 150, 200]}
  tabnet:
    optional: true # pip install ".[tabnet]"
    budget: 2
    random:
      width: {integer: [8, 32]}
      learning_rate: {loguniform: [0.005, 0.05]}
