# Each family's best mean normalised score over the paper's eleven problems, six of them private.
citation: "Caruana, R. and Niculescu-Mizil, A. An empirical comparison of supervised learning algorithms. ICML 2006, 161-168. doi:10.1145/1143844.1143865"
study: caruana
digits: 3
mean_normalised:
  boosted_trees: 0.896
  rf: 0.892
  bagged_trees: 0.887
  svm: 0.862
  nn: 0.854
  knn: 0.815
  boosted_stumps: 0.791
  tree: 0.709
  lr: 0.700
  nb: 0.654
