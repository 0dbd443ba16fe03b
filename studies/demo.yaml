# The paper's pipeline in small, on real tables that ship with scikit-learn. It needs no network.
name: demo
title: Three classifiers on two tables that ship with scikit-learn

datasets:
  breast_cancer:
    title: Breast Cancer Wisconsin
    source: sklearn:breast_cancer
    target: target
    positive: [0] # malignant
  digits:
    title: Handwritten digits
    source: sklearn:digits
    target: target

partitions: [0.3, 0.8]
seeds: [42, 123, 456]
metric: accuracy
metrics: [roc_auc, f1]

models:
  lr:
    grid: {C: [0.01, 0.1, 1, 10]}
  rf:
    grid: {n_estimators: [50, 100, 200], max_depth: [4, 8, null]}
  nn:
    grid: {hidden_layer_sizes: [[32], [64, 32]], learning_rate_init: [0.003, 0.03]}
