"""The Python interface: compare, load and load_model."""
