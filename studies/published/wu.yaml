# Figures from the paper's Tables 2 to 4 and 6. They are compared with, never used in a result.
citation: "Wu, J. Empirical Comparison of Linear, Ensemble, and Non-Linear models on Diverse Classification Tasks."
study: paper
digits: 4
shapes: {beed: [8000, 17], student: [4424, 37], poker: [1025010, 11]}
most_common:
  lr: C=0.1, L1, liblinear
  rf: 200 trees, depth 10 or 30, min split 2, sqrt
  nn: layers (100, 100), alpha 0.0001, rate 0.01
columns: [dataset, partition, model, train_accuracy, val_accuracy, test_accuracy]
rows:
  - [beed, 0.2, lr, 0.6775, 0.6667, 0.6660]
  - [beed, 0.2, rf, 1.0000, 0.9358, 0.9407]
  - [beed, 0.2, nn, 0.9725, 0.9467, 0.9481]
  - [beed, 0.5, lr, 0.6665, 0.6664, 0.6653]
  - [beed, 0.5, rf, 1.0000, 0.9605, 0.9676]
  - [beed, 0.5, nn, 0.9943, 0.9701, 0.9768]
  - [beed, 0.8, lr, 0.6738, 0.6723, 0.6802]
  - [beed, 0.8, rf, 1.0000, 0.9724, 0.9767]
  - [beed, 0.8, nn, 0.9978, 0.9796, 0.9877]
  - [student, 0.2, lr, 0.8767, 0.8639, 0.8713]
  - [student, 0.2, rf, 0.9725, 0.8646, 0.8661]
  - [student, 0.2, nn, 0.9016, 0.8552, 0.8527]
  - [student, 0.5, lr, 0.8782, 0.8730, 0.8793]
  - [student, 0.5, rf, 0.9837, 0.8699, 0.8743]
  - [student, 0.5, nn, 0.8855, 0.8700, 0.8693]
  - [student, 0.8, lr, 0.8793, 0.8742, 0.8772]
  - [student, 0.8, rf, 0.9658, 0.8745, 0.8731]
  - [student, 0.8, nn, 0.9054, 0.8699, 0.8716]
  - [poker, 0.2, lr, 0.5153, 0.5043, 0.5008]
  - [poker, 0.2, rf, 0.9885, 0.5988, 0.6010]
  - [poker, 0.2, nn, 0.6405, 0.5625, 0.5684]
  - [poker, 0.5, lr, 0.5059, 0.5015, 0.5028]
  - [poker, 0.5, rf, 0.9584, 0.6354, 0.6440]
  - [poker, 0.5, nn, 0.6151, 0.5799, 0.5888]
  - [poker, 0.8, lr, 0.5046, 0.5021, 0.5062]
  - [poker, 0.8, rf, 0.9505, 0.6509, 0.6570]
  - [poker, 0.8, nn, 0.6262, 0.5893, 0.5870]
