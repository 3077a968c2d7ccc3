"""Read CVAT files with datumaro, and write each again by tracks and by images.

    rewrite_cvat.py WIDTH HEIGHT FILE...

Beside NAME.xml come the folders NAME-tracks and NAME-images, each with one XML file.
"""

import sys
from pathlib import Path

import datumaro

SIZE = int(sys.argv[2]), int(sys.argv[1])

for path in map(Path, sys.argv[3:]):
    for layout, options in {"tracks": {"use_track": True}, "images": {"reindex": True}}.items():
        dataset = datumaro.Dataset.import_from(str(path), "cvat")
        for item in list(dataset):  # it forgets the size of a video, and won't write tracks without one
            dataset.put(item.wrap(media=datumaro.Image.from_file(path=item.media.path, size=SIZE)))
        dataset.export(str(path.with_name(f"{path.stem}-{layout}")), "cvat", save_media=False, **options)
