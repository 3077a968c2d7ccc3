# Red cells in a stained smear: dark, round and overlapping. Platelets and pale centres are outliers.
segment:
  coarsen: false
  polarity: dark
  shape: ellipse
  support: 0.6
  smallest: 0.55
  max_width: 0.6
  nested: none
