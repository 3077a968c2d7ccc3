"""Measurements of accuracy and speed, and the scene renderer that they share with the tests."""
