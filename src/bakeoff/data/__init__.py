"""From a source to a typed table and its splits."""
