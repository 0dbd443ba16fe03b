"""Kernels and shared fits: the scores of a plain search, sooner."""
