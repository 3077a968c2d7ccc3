"""Contours as people: motion, scale and shape, births and deaths, hindsight."""
