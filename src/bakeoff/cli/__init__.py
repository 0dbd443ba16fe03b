"""The bakeoff command."""
