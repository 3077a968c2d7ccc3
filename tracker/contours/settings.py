"""The settings of a cold start on one picture. Letters are those of Silveira and Marques."""

from typing import Annotated, Literal, TypeAlias

import msgspec

from tracker.options import NonNegative, Options, Positive, Share

Pixels: TypeAlias = Annotated[float, msgspec.Meta(ge=0.5, le=100)]
Rounds: TypeAlias = Annotated[int, msgspec.Meta(ge=1, le=1000)]


class SegmentSettings(Options, frozen=True):
    """How `segment` finds contours. Pixels are those of the picture once reduced to `work_size`."""

    work_size: Annotated[int, msgspec.Meta(ge=32, le=8192)] = 1024
    """A picture with a longer side than this is reduced to it."""
    coarsen: bool = True
    """Reduce the picture further if texture breaks up its outlines, and they close on a smaller copy."""
    polarity: Literal["any", "bright", "dark"] = "any"
    """Whether objects are brighter or darker than what is round them."""
    gamma: Annotated[float, msgspec.Meta(ge=0.1, le=10)] = 1.0
    """Brightness is raised to this power. Below 1, dim objects count for more beside bright ones."""
    despeckle: Annotated[int, msgspec.Meta(ge=0, le=50)] = 0
    """Radius in pixels of a median filter that wipes out streaks and print."""
    blur: Pixels = 1.4
    """Canny's smoothing, in pixels."""
    edge_over_noise: NonNegative = 4.0
    """An edge must somewhere be this many times as steep as the picture's median slope."""
    edge_share: Share = 0.12
    """An edge must somewhere have this share of the slope of the picture's steepest edges."""
    stroke_length: Annotated[int, msgspec.Meta(ge=2)] | None = 6
    """Strokes are cut to about this many points, so that contours can share them. Empty: left whole."""
    alignment: Annotated[float, msgspec.Meta(ge=0, le=50)] = 8.0
    """How strongly an edge must face the same way as its contour. 0 ignores normals."""
    outlier_constant: Positive = 1.0
    """K of eq. 5. Connected strokes of fewer than about 6 / K points are outliers."""
    outlier_limit: Positive | None = 10.5
    """The most that a point's being an outlier costs, as −log V. Empty: no limit."""

    circles: Annotated[int, msgspec.Meta(ge=1, le=20_000)] | None = None
    """L: how many circles to start with, and so the most objects. Empty: as many as the strokes call for."""
    radius: Annotated[float, msgspec.Meta(ge=1, le=1e5)] | None = None
    """The first circles' radius, in pixels of the source. Empty: from the strokes' boxes."""
    spares: Literal["fitted", "circles"] = "fitted"
    """Spare contours are fitted to unexplained strokes before they compete, or start as circles again."""
    shape: Literal["free", "ellipse", "circle"] = "free"
    """What contours keep to while they compete. Ellipses and circles part objects that touch."""
    closed: bool = True
    """Closed contours outline objects; open ones follow lines."""
    spacing: Pixels = 3.0
    """l₀ of eq. 17: the distance between a contour's points, in pixels. Very long contours use more."""
    sigma: Pixels = 1.2
    """σ of eq. 4 at the end of annealing, in pixels. Large contours use more."""
    tension: NonNegative = 0.05
    """The gain of the springs of eq. 17."""
    stiffness: NonNegative = 0.5
    """Resistance to bending. More gives smoother outlines."""
    interaction: Annotated[float, msgspec.Meta(ge=-10, le=10)] = 0.0
    """The gain of eq. 18: above 0 contours repel each other, below 0 they attract."""
    interaction_range: Pixels = 3.0
    """σ of eq. 18, in pixels."""
    max_step: Pixels = 2.0
    """Δmax: the furthest that a point moves in one sweep, in pixels."""
    sweeps: Rounds = 5
    """The most sweeps of CEM at each value of σ."""
    rounds: Rounds = 4
    """The most rounds of CEM and importance sampling."""
    eliminate_every: Rounds = 1
    """P: copies are eliminated every so many rounds."""

    support: Share = 0.7
    """The share of a contour that must lie on edges which no better contour has."""
    smallest: Share = 0.1
    """Objects narrower than this share of the typical one are outliers."""
    speck: NonNegative = 7.5
    """So are those narrower than this many pixels, if they are also under a third of the typical width."""
    min_width: Share = 0.0
    """Objects narrower than this share of the picture's longer side are outliers."""
    max_width: Share = 1.0
    """So are objects wider than this share of it."""
    faintest: Share = 0.2
    """Objects whose edges have less than this share of the typical one's slope are outliers."""
    nested: Literal["all", "clear", "none"] = "clear"
    """Which contours inside others are objects. Clear ones are complete, and not much fainter."""

    @property
    def is_free(self) -> bool:
        return self.shape == "free" or not self.closed
