"""Chooses a study for a table, as `bakeoff init` does."""
