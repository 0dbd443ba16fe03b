"""The catalogue of learners, and the pipelines built from it."""
