"""Reading footage, and the time of each picture."""
