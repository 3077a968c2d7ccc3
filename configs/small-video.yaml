# An annotated video for sending or keeping: much smaller, and slower to write.
video:
  speed: veryfast
  quality: 30
