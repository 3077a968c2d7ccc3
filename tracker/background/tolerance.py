"""How much a pixel may differ from its Gaussian, beyond the variance that was learned."""

import numpy as np

from tracker.background.gaussian import Gaussians, Tolerance
from tracker.background.settings import BackgroundSettings

LUMA_FLOOR = 3.0
"""The least deviation allowed for, in grey levels: codecs flatten noise, then let it back."""
CHROMA_FLOOR = 2.4
HIGHLIGHT = 0.03
"""The deviation allowed for a brightening, as a share of the brightness."""


def tolerance_for(model: Gaussians, settings: BackgroundSettings) -> Tolerance:
    threshold, shadow_depth = settings.threshold, settings.shadow_depth
    if model.chroma[:, ::4, ::4].std() < 0.5:
        # In grey, luma alone must find people, and nothing tells a shadow from a dark coat.
        threshold, shadow_depth = 0.88 * threshold, shadow_depth / 2
    deviations = np.array([LUMA_FLOOR, CHROMA_FLOOR, shadow_depth / threshold, HIGHLIGHT], np.float32)
    return Tolerance(np.float32(threshold), *deviations**2)
