"""Scores, intervals, tests and ranks, all derived from stored predictions."""
