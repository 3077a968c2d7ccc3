# Red cells in a stained smear: dark, round and overlapping. Platelets and pale centres are outliers.
segment:
  polarity: dark
  shape: ellipse
  support: 0.6
  smallest: 0.55
  nested: none
