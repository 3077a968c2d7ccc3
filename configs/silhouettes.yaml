# People in a background-subtracted frame: white on black, among scraps of noise.
segment:
  polarity: bright
  blur: 2.5
  smallest: 0.45
  nested: none
