# Silveira and Marques as published: whole strokes, no normals, no shape memory, circles only.
segment:
  coarsen: false
  stroke_length:
  alignment: 0
  outlier_constant: 0.15
  outlier_limit:
  spares: circles
  edge_share: 0.2
  sweeps: 10
  rounds: 5
  eliminate_every: 2
  support: 0.6
  smallest: 0
  speck: 0
  faintest: 0
  nested: all
