# The default study: Jiaqi Wu's comparison of three classifiers on three UCI data sets.
# 3 data sets x 3 partitions x 3 seeds x 3 models = 81 experiments. See docs/studies.md.
name: paper
title: Logistic regression, random forests and neural networks on three UCI data sets
published: studies/published/wu.yaml # only compared with

datasets:
  beed:
    title: BEED
    source: # tried in order; UCI's client probably cannot import this set
      - {location: "uci:1134", shape: [8000, 17]}
      - location: https://archive.ics.uci.edu/static/public/1134/beed:+bangalore+eeg+epilepsy+dataset.zip
        member: BEED_Data.csv
        sha256: &beed # with CRLF, and with LF
          - de4e6a1b86ffc0375e0bf469ee4adf1329e6f284b6e3052697842aff5c520c7f
          - 13a65b2ddb288b71c11e553fe89829c98424e8e0671ba116541cc0258c98088b
      - location: https://raw.githubusercontent.com/AbuHurer/Epileptic-Seizure-Detection-using-the-Bangalore-EEG-Epilepsy-Dataset-BEED-/4200532ca31bb918c29d056636a311470043df17/BEED_Data.csv
        sha256: *beed
    target: y
    positive: [2, 3] # which labels are class 1 also decides the split
    repeats: split # as published; the report shows the leakage audit beside it
    citation: "BEED: Bangalore EEG Epilepsy Dataset. UCI Machine Learning Repository, 2024. doi:10.24432/C5K33B"
  student:
    title: Student Dropout
    source:
      - {location: "uci:697", shape: [4424, 37]}
      - {location: "https://archive.ics.uci.edu/static/public/697/data.csv", shape: [4424, 37]}
      - location: https://archive.ics.uci.edu/static/public/697/predict+students+dropout+and+academic+success.zip
        member: data.csv
        shape: [4424, 37]
    target: Target
    positive: [Dropout]
    repeats: split
    citation: "Realinho, V. et al. Predict Students' Dropout and Academic Success. UCI Machine Learning Repository, 2021. doi:10.24432/C5MC89"
  poker:
    title: Poker Hand
    source:
      - {location: "uci:158", shape: [1025010, 11]}
      - {location: "https://archive.ics.uci.edu/static/public/158/data.csv", shape: [1025010, 11]}
      - location: https://archive.ics.uci.edu/static/public/158/poker+hand.zip
        member: [poker-hand-training-true.data, poker-hand-testing.data]
        columns: [S1, C1, S2, C2, S3, C3, S4, C4, S5, C5, CLASS]
        shape: [1025010, 11]
    target: CLASS
    positive: [1, 2, 3, 4, 5, 6, 7, 8, 9] # a pair or better
    sample: 10000 # stratified on all ten classes
    sample_seed: 42 # the paper does not state its own
    repeats: split
    citation: "Cattral, R. and Oppacher, F. Poker Hand. UCI Machine Learning Repository, 2002. doi:10.24432/C5KW38"

partitions: [0.2, 0.5, 0.8] # training share
seeds: [42, 123, 456]
folds: 5
metric: accuracy
scaling: split # as published: one scaler for all folds. The default, fold, fits one in each.

models:
  lr:
    params: {max_iter: 1000}
    grid: # l1_ratio 1 is the L1 penalty, 0 the L2 penalty
      - {C: [0.001, 0.01, 0.1, 1, 10, 100], l1_ratio: [1], solver: [liblinear]}
      - {C: [0.001, 0.01, 0.1, 1, 10, 100], l1_ratio: [0], solver: [liblinear, lbfgs]}
  rf:
    grid:
      n_estimators: [50, 100, 200, 500]
      max_depth: [10, 20, 30, null]
      min_samples_split: [2, 5, 10]
      max_features: [sqrt, log2]
  nn:
    params: {activation: relu, solver: adam, max_iter: 1000, early_stopping: true}
    grid:
      hidden_layer_sizes: [[50], [100], [100, 50], [100, 100]]
      learning_rate_init: [0.0001, 0.001, 0.01]
      alpha: [0.0001, 0.001, 0.01]
