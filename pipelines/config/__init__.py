"""Settings: their classes, and how presets, files and `--set` change them."""
