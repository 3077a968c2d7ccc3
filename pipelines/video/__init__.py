"""Video in and out, and what is drawn on it. Pictures stay in YUV from the decoder to the encoder."""
