"""The run folder, its corrections, and one module for each export."""
