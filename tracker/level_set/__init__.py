"""Pan, Birdwell and Djouadi's curve evolution: `picture.segment_picture` for stills, `refiner.Refiner` for video."""
