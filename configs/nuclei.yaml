# Fluorescent nuclei: bright ellipses of unequal brightness, some touching.
segment:
  work_size: 2048
  polarity: bright
  gamma: 0.6
  blur: 1.2
  shape: ellipse
  support: 0.7
  smallest: 0.15
  nested: none
