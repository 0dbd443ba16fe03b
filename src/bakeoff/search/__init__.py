"""Cross-validated search, and one module per accelerated family."""
