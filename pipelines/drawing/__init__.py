"""What is drawn on the video, and its writer. Pictures stay in YUV from the decoder to the encoder."""
