"""Finding and measuring leaks, and the questions that they raise."""
