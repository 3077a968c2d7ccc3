"""Pan, Birdwell and Djouadi's curve evolution.

`picture.segment_picture` serves stills and `refiner.Refiner` video.
"""
