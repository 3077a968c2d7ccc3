# Fluorescent nuclei: bright ellipses of unequal brightness, some touching.
segment:
  coarsen: false
  work_size: 2048
  polarity: bright
  gamma: 0.6
  blur: 1.2
  shape: ellipse
  support: 0.7
  smallest: 0.1
  speck: 0
  faintest: 0.35
  max_width: 0.6
  nested: none
