"""The commented reference of every setting."""
