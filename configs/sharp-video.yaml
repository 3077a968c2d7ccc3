# An annotated video for showing: hardly any loss, and people tinted in their colours.
video:
  speed: veryfast
  quality: 20
  layers: [outlines, fill, labels, trails, scene]
