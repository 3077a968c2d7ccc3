# People in a background-subtracted frame: white on black, among scraps of noise.
segment:
  coarsen: false
  polarity: bright
  blur: 2.5
  smallest: 0.5
  nested: none
