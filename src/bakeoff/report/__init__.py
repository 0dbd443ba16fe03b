"""The write-up: one description of the content, rendered as HTML and PDF."""
