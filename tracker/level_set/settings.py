"""The settings of the level sets. Greek letters are those of Pan, Birdwell and Djouadi."""

from typing import Annotated, Literal, TypeAlias

import msgspec

from tracker.options import Options, Share

Method: TypeAlias = Literal["particles", "geometric"]


class LevelSetSettings(Options, frozen=True):
    """How a level set moves, on pictures and as the refinement of tracks."""

    particles: Annotated[int, msgspec.Meta(ge=10, le=100_000)] = 1300
    """Particles for each pixel of the narrow band. More cost hardly any more time."""
    noise: Annotated[float, msgspec.Meta(ge=0.05, le=1)] = 0.3
    """How far particles stray from their prediction, in half-widths of the band."""
    alpha: Share = 0.2
    """α: the share of the gradient term in the flow. The region term has the rest."""
    smoothness: Annotated[float, msgspec.Meta(ge=0, le=100)] = 1.0
    """ε: the weight of curvature. More gives rounder outlines and drops thin parts."""
    region_gain: Annotated[float, msgspec.Meta(ge=0, le=100)] = 1.2
    """γ: the weight of the region term. It is what stops the curve, since edges only slow it."""
    speed: Annotated[float, msgspec.Meta(ge=-100, le=100)] = -0.6
    """v, on pictures: negative shrinks the curve, positive inflates it."""
    region: Literal["histograms", "means"] = "histograms"
    """On pictures: compare inside and outside by their histograms, or by their means as the paper does."""
    diffusion_steps: Annotated[int, msgspec.Meta(ge=0, le=1000)] = 2
    """On pictures: steps of anisotropic diffusion before the curve moves."""
    coarsest: Annotated[int, msgspec.Meta(ge=16)] = 80
    """On pictures: the longer side, in pixels, of the copy on which the curve starts. More finds specks."""
    reach: Annotated[float, msgspec.Meta(gt=0, le=1)] = 0.25
    """On video: how far an outline may move from its track's contour, as a share of the contour's size."""
    rounds: Annotated[int, msgspec.Meta(ge=1, le=100)] = 1
    """On video: rounds of three steps in which a curve settles. More are a little more exact, and slower."""
