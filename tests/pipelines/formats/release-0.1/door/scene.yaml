# Written by `snaketrack review`. Pass it to `track` or `live` with --config.
zones:
  mat: [[20, 40], [60, 40], [60, 96], [20, 96]]
