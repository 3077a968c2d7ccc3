"""Work on footage that has been tracked once: following one more person, and mending outlines."""
