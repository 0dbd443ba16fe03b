# Damaraju and Buturovic's comparison of seven learners on small tables, on its six public sets.
# The post gives no search spaces, so these are ours. See docs/studies.md.
name: small-tabular
title: Seven learners on six small tables
published: published/inflammatix.yaml

datasets: # repeats are split as in the post; the report shows the leakage audit beside it
  ann_thyroid:
    source:
      location: pmlb:ann_thyroid
      sha256: # at PMLB's commits 7c1f4bdc and 934854d0
        - 3a4434a1f86ea83db795dd5acd7576c0e782287d9d32df74eef20e29bc1c45cd
        - de93a4ec4c94cfb9ee52c550afaa02e60ed36e7cfc7092b366adce7079ce80c2
    target: target
    repeats: split
    citation: &pmlb "Olson, R. S. et al. PMLB: a large benchmark suite for machine learning evaluation and comparison. BioData Mining 10, 2017."
  appendicitis:
    source:
      location: pmlb:appendicitis
      sha256: # at PMLB's commits 7c1f4bdc and 934854d0
        - 47c92e5d64f038751dc26c7c33b3ecb24d031b1c4ce304b7aad4097b3dd0bd31
        - 033a6655e4527bd1a4de8c43ce300d47081e6f3592a3e5cde5f5f3292ef4dbae
    target: target
    repeats: split
    citation: *pmlb
  clean2:
    source:
      location: pmlb:clean2
      sha256: # at PMLB's commits 7c1f4bdc and 934854d0
        - c6d768714b6ecfebeb8a1bab4cb45de7c86fddafa769d6de53f52b464ff18bb3
        - 3a77fd915fe49a4ba6203cde4340a533905b8a30350ad2ab732bcac3a0368265
    target: target
    drop: [molecule_name, conformation_name]
    repeats: split
    citation: *pmlb
  phoneme:
    source:
      location: pmlb:phoneme
      sha256: # at PMLB's commits 7c1f4bdc and 934854d0
        - 2e1c31a2c560f3539be5bda1084939765c80ddd814bd6919fd8a3465f9b8aee6
        - d703bfacbc8769423e77f7f8f1addccf87bf6e2cc0f44f14b662eb15a1f784fb
    target: target
    repeats: split
    citation: *pmlb
  schizo:
    source:
      location: pmlb:schizo
      sha256: # at PMLB's commits 7c1f4bdc and 934854d0
        - 596303e877cb91ec3f96cab8c0eac3205f8c50d2e56debdde6a6b4bcffe57ccd
        - 9be0eb2d99f7ba48ab0879b93d643a766258c036f20a71957c666e138c7d4a7d
    target: target
    drop: [ID, sex, target.1]
    repeats: split
    citation: *pmlb
  spectf:
    source:
      location: pmlb:spectf
      sha256: # at PMLB's commits 7c1f4bdc and 934854d0
        - 664081130aa48fc189b2e1d3c44332f0b3eb1ee6d31b79af1643c137697677e4
        - 76227e4314f3cf6ff7ce408e8691ad488b357f0d042c3a4c64b47388a373e870
    target: target
    repeats: split
    citation: *pmlb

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
