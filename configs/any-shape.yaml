# People on several levels, such as stairs and balconies: no typical height is learned or expected.
scale:
  learn: false
