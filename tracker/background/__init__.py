"""One Gaussian per pixel, and what keeps it right in real scenes."""
