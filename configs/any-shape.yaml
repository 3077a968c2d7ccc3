# Vehicles, animals and other things of mixed sizes: no typical height is learned or expected.
scale:
  learn: false
