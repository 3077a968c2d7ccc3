"""Names for the kinds of array that the stages exchange."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Bytes: TypeAlias = NDArray[np.uint8]
Names: TypeAlias = NDArray[np.object_]
Flags: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.int64]
Plane: TypeAlias = NDArray[np.float32]

Ring: TypeAlias = Floats
"""A closed polygon, (n, 2) as x and y. Pixel (0, 0) covers [0, 1) × [0, 1), so its centre is (0.5, 0.5)."""
