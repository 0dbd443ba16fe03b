# Several classes and few rows, scored by leave-one-out. It needs no network.
name: multiclass
title: A neural network on principal components against a random forest, by leave-one-out

datasets:
  wine:
    title: Wine cultivars
    source: sklearn:wine
    target: target
    unlabelled: [Unclassified] # rows with this label, or none, are scored and never train
  digits:
    title: Handwritten digits
    source: sklearn:digits
    target: target
    sample: 150

partitions: [loo] # tuning is repeated without each held-out row
seeds: [42]
folds: 3
metric: accuracy
metrics: [balanced_accuracy, f1, roc_auc]

models:
  pca_nn:
    params:
      pca: 100 # at most; fitted inside each fold
      hidden_layer_sizes: auto # two layers from the PCA width, at most 32 and 16 units
      max_iter: 500
    grid: {alpha: [0.0001, 0.01, 1]}
  rf:
    grid:
      n_estimators: [50, 100]
      max_features: [sqrt, 2]
