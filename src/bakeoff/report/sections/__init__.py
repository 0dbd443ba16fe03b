"""Each function adds one part of the write-up to a document."""
