# People far away: down to a seventieth of the picture's height, worked on in four times the detail.
# It is slower, and leaves and rain are more often mistaken for people.
working_pixels: 1400000
tracking:
  smallest: 0.014
