"""Outline and follow everyone in a fixed camera's view."""
