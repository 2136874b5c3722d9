"""Write a figure's frames as a GIF."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

Frame = TypeVar("Frame")


def write_gif(
    figure: Figure,
    moving: Sequence[Artist],
    update: Callable[[Frame], None],
    frames: Iterable[Frame],
    path: Path,
    rate: float = 20.0,
) -> None:
    """Only the `moving` artists are drawn again; matplotlib's own writers draw all."""
    canvas, images = FigureCanvasAgg(figure), []
    for artist in moving:
        artist.set_animated(True)
    canvas.draw()
    background = canvas.copy_from_bbox(figure.bbox)
    for frame in frames:
        update(frame)
        canvas.restore_region(background)
        for artist in moving:
            figure.draw_artist(artist)
        image = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
        images.append(image.quantize(96, Image.Quantize.FASTOCTREE))
    images[0].save(path, save_all=True, append_images=images[1:], duration=1000 / rate, loop=0)
