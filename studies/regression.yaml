# A quantity as the target: linear, penalised, polynomial and non-linear models. It needs no network.
name: regression
title: Eight ways to predict a quantity

datasets:
  diabetes:
    title: Diabetes progression
    source: sklearn:diabetes
    target: target
  wine:
    title: Alcohol in wine
    source: sklearn:wine
    target: alcohol
    categorical: [target] # the cultivar, stored as 0, 1 and 2

partitions: [0.5, 0.8]
seeds: [42, 123, 456]
metric: rmse
metrics: [mse, mae, r2]

models:
  linear: {}
  ridge: {}
  lasso: {}
  elastic_net: {}
  polynomial: {} # degrees 2 and 3, with all lower orders
  rf:
    grid: {n_estimators: [25, 50, 75, 100], min_samples_leaf: [1, 5]}
  nn: {}
  boosting:
    grid: {n_estimators: [25, 50, 100, 150, 200], learning_rate: [0.03, 0.1], max_depth: [2, 3]}
