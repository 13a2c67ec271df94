"""Images as the encoders take them."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mimicplay_control.sizes import EncoderSize
from robot_core.episodes import Episode
from robot_core.poses import Array


def side_views(episode: Episode, size: EncoderSize) -> Array:
    """(steps, 2, height, width, 3). A file with one fixed camera gives that view twice."""
    views = "left", "right" if "right" in episode.views else "left"
    return np.stack([episode.images(view, size.image) for view in views], axis=1)


def cropped(images: Array, size: EncoderSize, rng: np.random.Generator | None = None) -> Array:
    """Without their margins: at random, or evenly."""
    height, width, _ = size.cropped_shape
    if rng is None:
        return images[:, size.margin : size.margin + height, size.margin : size.margin + width]
    rows, columns = rng.integers(0, 2 * size.margin + 1, (2, len(images)))
    windows = sliding_window_view(images, (height, width, 3), axis=(1, 2, 3))
    return np.asarray(windows[np.arange(len(images)), rows, columns, 0])


def cropped_pairs(pairs: Array, size: EncoderSize, rng: np.random.Generator | None = None) -> Array:
    images = cropped(pairs.reshape(-1, *pairs.shape[2:]), size, rng)
    return images.reshape(len(pairs), 2, *images.shape[1:])
