"""What files and cameras share, from pictures in to a run folder out."""
