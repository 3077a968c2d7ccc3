"""Correcting tracks with what later frames show."""
