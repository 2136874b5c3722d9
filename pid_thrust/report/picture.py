"""Save a figure, in the format that its file's ending names."""

from pathlib import Path

from matplotlib.figure import Figure

from pid_thrust.files.atomic import writing


def save(figure: Figure, path: Path) -> None:
    with writing(path) as file:
        figure.savefig(file, format=path.suffix[1:].lower() or None, dpi=100)
