"""The process itself: threads, signals, progress and compiling."""
