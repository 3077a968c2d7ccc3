"""Cameras: runs that never end, recorded in segments and watched from a browser."""
