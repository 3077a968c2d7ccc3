"""Active contours that compete for strokes, after Silveira and Marques."""
