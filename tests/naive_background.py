"""Slow, obvious versions of the background's kernels. They share no code with them."""

from itertools import product

import numpy as np


def _lit(model, gain):
    """The means under a field of gains."""
    gain = gain.astype(float).repeat(8, axis=0)[: len(model.luma)]
    return gain, np.minimum(16 + (model.luma - 16) * gain, 255), 128 + (model.chroma - 128) * gain[::2, ::2]


def evidence(picture, model, gain, tolerance):
    gain, luma, chroma = _lit(model, gain)
    leeway = np.where(picture.luma < luma, tolerance.shadow, tolerance.highlight) + (0.2 * (gain - 1)) ** 2
    brightness = (picture.luma - luma) ** 2 / (model.luma_variance + tolerance.luma_floor + leeway * luma**2)
    fading = tolerance.shadow * ((model.chroma - 128) ** 2).sum(axis=0)
    colour = ((picture.chroma - chroma) ** 2).sum(axis=0) / (
        model.chroma_variance + tolerance.chroma_floor + fading
    )
    return np.minimum(128 * np.sqrt(brightness + np.kron(colour, np.ones((2, 2)))) / tolerance.threshold, 255)


def learned(picture, model, gain, tolerance, pace, rate):
    """The means of luma and chroma, then their variances."""
    _, luma, chroma = _lit(model, gain)

    def residual(plane, expected, variance):
        limit = tolerance.threshold * np.sqrt(variance)
        return np.clip(plane - expected, -limit, limit)

    step = float(rate) * pace / 255
    change = residual(picture.luma, luma, model.luma_variance + tolerance.luma_floor)
    luma = (1 - rate) * model.luma + rate * luma + step * change
    luma_variance = (1 - step) * model.luma_variance + step * (change**2 + 0.01)
    step, variance, means = step[::2, ::2], model.chroma_variance, []
    for plane, mean, expected in zip(picture.chroma, model.chroma, chroma, strict=True):
        change = residual(plane, expected, variance + tolerance.chroma_floor)
        means.append((1 - rate) * mean + rate * expected + step * change)
        variance = (1 - step / 2) * variance + step * (change**2 + 0.01)
    return luma, np.array(means), luma_variance, variance


def support(colours, votes):
    distances = abs(colours[:, None].astype(int) - colours).sum(axis=2)
    return (votes * (1 - distances / 8).clip(0)).sum(axis=1)


def best_shift(luma, edges, start, radius, reach):
    x, y, dx, dy, expected = edges.T
    scores = {}
    for shift in product(range(-reach, reach + 1), repeat=2):
        if abs(np.subtract(shift, start)).max() <= radius:
            back = np.roll(luma.astype(int), np.negative(shift), axis=(1, 0))
            found = back[y + dy, x + dx] - back[y - dy, x - dx]
            misfit = abs(found - expected) / (abs(found) + abs(expected))
            scores[shift] = 1 - misfit.mean() + 0.02 * (shift == start)
    best = max(scores, key=scores.get)
    return *best, scores[best]


def border_contrasts(pixels, normals, luma, background):
    ends = np.floor([pixels + 0.5 - 2.5 * normals, pixels + 0.5 + 2.5 * normals]).astype(int)
    x, y = ends[:, ((ends >= 0) & (ends < luma.shape[::-1])).all(axis=(0, 2))].transpose(2, 0, 1)
    now, before = luma[y, x].astype(float), background[y, x]
    change = now - before
    old_edge = abs(before[0] - before[1])
    contrasts = abs(now[0] - before[1]), old_edge, abs(change[0] - change[1]) - old_edge / 2, abs(change[0])
    return np.clip(contrasts, 0, 40).sum(axis=1)


def log_gains(luma, mean, pace, local):
    """The picture's and each tile's, for a picture so small that every pixel is a sample."""
    now, before = luma - 16.0, mean - 16.0
    rows, columns = np.nonzero((pace > 0) & (np.minimum(now, before) >= 6) & (np.maximum(now, before) <= 215))
    tiles = rows * 8 // luma.shape[0], columns * 8 // luma.shape[1]
    changes = np.log(now[rows, columns] / before[rows, columns]) - local[tiles]
    weights, rounded = (before[rows, columns] / 60).clip(max=1), changes.round(2)
    windows = (weights * (1 - abs(rounded - centre) / 0.07).clip(0) for centre in np.arange(-244, 244) / 100)
    overall = np.average(rounded, weights=max(windows, key=np.sum))
    weights *= (1 - ((changes - overall) / 0.12) ** 2).clip(0)
    doubt, moved = 0.15 * luma.size / 64, local.copy()
    for row, column in np.ndindex(8, 8):
        here = weights * (tiles[0] == row) * (tiles[1] == column)
        moved[row, column] += (here @ (changes - overall) - 0.1 * doubt * local[row, column]) / (
            here.sum() + doubt
        )
    return overall, moved
