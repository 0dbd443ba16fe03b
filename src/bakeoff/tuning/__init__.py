"""Choosing and scoring candidates, their cache, and refitting the winner."""
