"""Proposals: boxes that suggest where a contour should begin, and lend evidence of what it is."""
