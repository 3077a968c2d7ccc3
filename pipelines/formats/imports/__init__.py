"""Taking annotations back from CVAT, as corrections."""
