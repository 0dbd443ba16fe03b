"""From a source to a typed table, its splits and its leakage audit."""
