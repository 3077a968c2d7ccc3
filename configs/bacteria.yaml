# Dark rods in bright field or phase contrast. Dust and shadows between cells are outliers.
segment:
  coarsen: false
  work_size: 2048
  polarity: dark
  edge_share: 0.25
  support: 0.65
  smallest: 0.5
  faintest: 0.4
  max_width: 0.6
  nested: none
