# Every setting, with its default. Copy the ones that you change into a file of your own, for --config.
# This file is written by `python -m pipelines.reference > configs/reference.yaml`.
#
# Times are in seconds, points in pixels of the upright source, and other lengths in object sizes.

# One seed gives one result.
seed: 0
# What draws the outline: the tracking contour itself, or a level set that starts from it.
refine: snake
# Polygons, in pixels, inside which nothing is foreground.
exclude: []
# Larger frames are reduced by a whole factor: 720p and 1080p to 640×360. Raise it for tiny people.
working_pixels: 340000
# Counting lines, as {NAME: [[x, y], [x, y]]}.
lines: {}
# Zones for entries, occupancy and dwell, as {NAME: [[x, y], [x, y], [x, y], ...]}.
zones: {}
# Filled in when `exclude` is written as {NAME: [[x, y], [x, y], [x, y], ...]}.
exclude_names: []
# Four or more points of the ground, each as [x, y, X, Y]: pixels, then metres.
ground: []
# As {NAME: {zone: ZONE, after: SECONDS}} or {NAME: {line: LINE, direction: WAY}}. Either may also have a
# label (person) and a cooldown in seconds (0).
alerts: {}

# What differs from the empty scene, and how quickly that scene is relearned.
background:
  # Standard deviations by which a pixel must differ to be foreground. Lower it for faint people.
  threshold: 2.6
  # Seconds over which the empty scene is averaged.
  memory: 5.0
  # Darkening up to this share of the brightness, with no change of colour, is taken for shadow.
  shadow_depth: 0.3
  # Seconds at the start of a file from which background and scale are learned before tracking.
  look_ahead: 20.0
  # Take out shake, and report a new view or a moving camera.
  follow_shake: true

# How tall people are at each place in the picture. It helps the tracker, which doesn't need it.
scale:
  # Learn it from the people who are found.
  learn: true
  # State it instead, as [row of the feet, height] pairs in pixels; two rows give perspective.
  heights: []

# How contours are born, move and die.
tracking:
  # The size of the smallest thing to follow, as a share of the picture's height.
  smallest: 0.03
  # How much someone's speed may change in a second, in their own heights per second.
  agility: 0.38
  # Seconds for which something must be followed, at the least, before it gets an id.
  confirm_after: 0.35
  # Seconds for which someone who is out of sight keeps their id.
  forget_after: 5.0
  # Seconds after which something that has stopped moving becomes background.
  absorb_after: 300.0
  # No contour is born beyond this many; a `crowded` event says so.
  most_contours: 500
  # The length of a stroke, in heights. Shorter strokes let people who touch be told apart.
  stroke_length: 0.14

# Correcting a file's tracks with what the next frames show.
hindsight:
  # Seconds for which results are held back.
  lag: 5.0
  # Seconds over which boxes are smoothed, as the σ of a Gaussian window.
  smoothing: 0.35

# How a level set moves, on pictures and as the refinement of tracks.
level_set:
  # Particles for each pixel of the narrow band. More cost hardly any more time.
  particles: 1300
  # How far particles stray from their prediction, in half-widths of the band.
  noise: 0.3
  # α: the share of the gradient term in the flow. The region term has the rest.
  alpha: 0.2
  # ε: the weight of curvature. More gives rounder outlines and drops thin parts.
  smoothness: 1.0
  # γ: the weight of the region term. It is what stops the curve, since edges only slow it.
  region_gain: 1.2
  # v, on pictures: negative shrinks the curve, positive inflates it.
  speed: -0.6
  # On pictures: compare inside and outside by their histograms, or by their means as the paper does.
  region: histograms
  # On pictures: steps of anisotropic diffusion before the curve moves.
  diffusion_steps: 2
  # On pictures: the longer side, in pixels, of the copy on which the curve starts. More finds specks.
  coarsest: 80
  # On video: how far an outline may move from its track's contour, as a share of the contour's size.
  reach: 0.25
  # On video: rounds of three steps in which a curve settles. More are a little more exact, and slower.
  rounds: 1

# How crossings and visits are told from jitter.
counting:
  # How far the feet must get past a line or a zone's border, as a fraction of the person's height.
  margin: 0.07
  # Names for the ways across lines, as {LINE: {right: in, left: out}}. A flat line has down and up.
  directions: {}

# A detector finds people who never move. None is needed, and none is ever downloaded.
detector:
  # A YOLO model as Ultralytics exports it: an .onnx or .tflite file.
  model: null
  # Those that count. By default people, motor vehicles, birds, cats and dogs; all if none is `person`.
  classes: []

# The annotated video.
video:
  # What is drawn: any of outlines, fill, boxes, labels, trails, and scene (lines and zones).
  layers: [outlines, labels, trails, scene]
  # How many seconds of each person's path are drawn.
  trail: 1.5
  # ultrafast, superfast, veryfast, fast, medium or slow: slower encoding gives smaller files.
  speed: ultrafast
  # The encoder's quantiser, from 1 to 51. Lower is sharper; six more about halves the file.
  quality: 26
  # Keep the source's sound.
  sound: true

# How `segment` finds contours. Pixels are those of the picture once reduced to `work_size`.
segment:
  # A picture with a longer side than this is reduced to it.
  work_size: 1024
  # Reduce the picture further if texture breaks up its outlines, and they close on a smaller copy.
  coarsen: true
  # Whether objects are brighter or darker than what is round them.
  polarity: any
  # Brightness is raised to this power. Below 1, dim objects count for more beside bright ones.
  gamma: 1.0
  # Radius in pixels of a median filter that wipes out streaks and print.
  despeckle: 0
  # Canny's smoothing, in pixels.
  blur: 1.4
  # An edge must somewhere be this many times as steep as the picture's median slope.
  edge_over_noise: 4.0
  # An edge must somewhere have this share of the slope of the picture's steepest edges.
  edge_share: 0.12
  # Strokes are cut to about this many points, so that contours can share them. Empty: left whole.
  stroke_length: 6
  # How strongly an edge must face the same way as its contour. 0 ignores normals.
  alignment: 8.0
  # K of eq. 5. Connected strokes of fewer than about 6 / K points are outliers.
  outlier_constant: 1.0
  # The most that a point's being an outlier costs, as −log V. Empty: no limit.
  outlier_limit: 10.5
  # L: how many circles to start with, and so the most objects. Empty: as many as the strokes call for.
  circles: null
  # The first circles' radius, in pixels of the source. Empty: from the strokes' boxes.
  radius: null
  # Spare contours are fitted to unexplained strokes before they compete, or start as circles again.
  spares: fitted
  # What contours keep to while they compete. Ellipses and circles part objects that touch.
  shape: free
  # Closed contours outline objects; open ones follow lines.
  closed: true
  # l₀ of eq. 17: the distance between a contour's points, in pixels. Very long contours use more.
  spacing: 3.0
  # σ of eq. 4 at the end of annealing, in pixels. Large contours use more.
  sigma: 1.2
  # The gain of the springs of eq. 17.
  tension: 0.05
  # Resistance to bending. More gives smoother outlines.
  stiffness: 0.5
  # The gain of eq. 18: above 0 contours repel each other, below 0 they attract.
  interaction: 0.0
  # σ of eq. 18, in pixels.
  interaction_range: 3.0
  # Δmax: the furthest that a point moves in one sweep, in pixels.
  max_step: 2.0
  # The most sweeps of CEM at each value of σ.
  sweeps: 5
  # The most rounds of CEM and importance sampling.
  rounds: 4
  # P: copies are eliminated every so many rounds.
  eliminate_every: 1
  # The share of a contour that must lie on edges which no better contour has.
  support: 0.7
  # Objects narrower than this share of the typical one are outliers.
  smallest: 0.1
  # So are those narrower than this many pixels, if they are also under a third of the typical width.
  speck: 7.5
  # Objects narrower than this share of the picture's longer side are outliers.
  min_width: 0.0
  # So are objects wider than this share of it.
  max_width: 1.0
  # Objects whose edges have less than this share of the typical one's slope are outliers.
  faintest: 0.2
  # Which contours inside others are objects. Clear ones are complete, and not much fainter.
  nested: clear

# How a camera is read and how much of its recording is kept.
live:
  # The video that each segment keeps: annotated, original (the camera's own stream) or none.
  record: annotated
  # An alert's clip begins at the last keyframe that is this many seconds before it.
  clip_before: 4.0
  # And it ends this many seconds after it.
  clip_after: 10.0
  # A new run folder is begun this often.
  segment_seconds: 600.0
  # Delete this camera's segments once they are older than this. Null keeps them for ever.
  keep_days: null
  # Delete this camera's oldest segments while all of them together are larger than this.
  keep_gigabytes: null
  # A camera that sends no picture for this long is lost, and is connected to again.
  stall_seconds: 4.0
  # How often in a second an address that gives one picture at a time is asked for the next.
  snapshot_rate: 8.0
  # UDP loses packets on a busy network, but some old cameras offer nothing else.
  rtsp_transport: tcp
  # FFmpeg's options for opening the camera, such as a webcam's `video_size` and `framerate`.
  input_options: {}

# Whom `live` tells of its alerts. In an address, ${NAME} is an environment variable.
notify:
  # An http:// or https:// address, to which each alert is posted as JSON.
  webhook: null
  # A broker, as mqtt://user:password@host:port, or mqtts:// for TLS.
  mqtt: null
  # What every camera's MQTT topics begin with.
  topic: snaketrack
  # Whether Home Assistant is told of each camera, or its discovery prefix if that isn't homeassistant.
  discovery: true
