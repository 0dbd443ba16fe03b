"""The study file: its typed model, loading and checks."""
