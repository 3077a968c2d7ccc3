# People far away: down to a seventieth of the picture's height. Leaves and rain are more often mistaken for them.
tracking:
  smallest: 0.014
