# Dark rods in bright field or phase contrast. Dust and shadows between cells are outliers.
segment:
  work_size: 2048
  polarity: dark
  edge_share: 0.25
  smallest: 0.35
  faintest: 0.4
  nested: none
