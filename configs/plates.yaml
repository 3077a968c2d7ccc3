# Antibiotic disks and the halos round them, on a photographed dish. The dish's rim is left out.
segment:
  coarsen: false
  work_size: 720
  despeckle: 4
  blur: 2
  edge_over_noise: 2.5
  edge_share: 0.01
  shape: circle
  support: 0.7
  min_width: 0.028
  max_width: 0.45
  smallest: 0
  faintest: 0
  nested: all
