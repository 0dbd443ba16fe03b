"""One module per rule, from input files to output files."""
