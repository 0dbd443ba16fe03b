"""Finding leaks, measuring them and closing them."""
