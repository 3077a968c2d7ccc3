"""Pan, Birdwell and Djouadi's curve evolution.

`picture.segment_picture` serves stills, `refiner.Refiner` video, and `from_box.outline_box` a box.
"""
