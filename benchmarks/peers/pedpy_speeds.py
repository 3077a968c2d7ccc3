"""Load an export with PedPy, and print its speeds over one second as CSV: pedpy_speeds.py FILE."""

import sys
from pathlib import Path

import pedpy

paths = pedpy.load_trajectory(trajectory_file=Path(sys.argv[1]))
speeds = pedpy.compute_individual_speed(traj_data=paths, frame_step=round(paths.frame_rate / 2))
speeds[["id", "frame", "speed"]].to_csv(sys.stdout, index=False)
