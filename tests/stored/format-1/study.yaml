name: old
datasets:
  visits: {source: table.csv, target: outcome, positive: [ill]}
seeds: [1]
folds: 3
models:
  lr:
    grid: {C: [0.1, 1]}
