"""The zoomable charts of a page. Only thrusters' names, which are plain words, come from users."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import plotly.graph_objects as go
from plotly.colors import qualitative
from plotly.subplots import make_subplots
from scipy.spatial.transform import Rotation

from pid_thrust.config.vehicle import Vehicle
from pid_thrust.control.loops import LOOPS, SIGNALS
from pid_thrust.signals import AXES, Array
from pid_thrust.sim.flight import DISTURBANCE, OUTSIDE, Flight
from pid_thrust.sim.metrics import thrust_shares

_MOST_POINTS, _FRAMES = 3000, 120
_COLOURS = qualitative.D3


def _line(
    times: Array, values: Array, name: str, colour: int, dash: str = "solid", **rest: Any
) -> Any:
    """A long series is thinned to the least and the greatest of each stretch, so peaks stay."""
    size = -(-2 * len(times) // _MOST_POINTS)
    if size > 2:
        stretches = np.nan_to_num(values[: len(values) // size * size]).reshape(-1, size)
        ends = np.sort([stretches.argmin(axis=1), stretches.argmax(axis=1)], axis=0)
        rows = (ends + size * np.arange(len(stretches))).T.ravel()
        times, values = times[rows], values[rows]
    style = {"color": _COLOURS[colour % len(_COLOURS)], "dash": dash, "width": 1.4}
    return go.Scatter(x=times, y=values, name=name, mode="lines", line=style, **rest)


def _stack(title: str, *labels: str) -> Any:
    figure = make_subplots(len(labels), 1, shared_xaxes=True, vertical_spacing=0.04)
    for row, label in enumerate(labels, 1):
        figure.update_yaxes(title_text=label, row=row)
    figure.update_xaxes(title_text="time (s)", row=len(labels))
    return figure.update_layout(title=title, height=120 + 190 * len(labels))


def tracking(flights: Mapping[str, Flight]) -> Any:
    """With several flights, the first are dotted."""
    figure = _stack("Tracking", "position (m)", "attitude (°)", "off target (m)")
    for name, flight in flights.items():
        last, t = name == [*flights][-1], flight.times
        dash, aimed = "solid" if last else "dot", not np.isnan(flight.goals).all()
        angles = Rotation.from_quat(flight.orientations).as_euler("ZYX", degrees=True)[:, ::-1]
        for i, (axis, turn) in enumerate(zip("xyz", ("roll", "pitch", "yaw"), strict=True)):
            figure.add_trace(_line(t, flight.positions[:, i], f"{axis} {name}", i, dash), 1, 1)
            figure.add_trace(_line(t, angles[:, i], f"{turn} {name}", 3 + i, dash), 2, 1)
            if last and aimed:
                figure.add_trace(_line(t, flight.goals[:, i], f"{axis} target", i, "dash"), 1, 1)
        if aimed:
            off = np.linalg.norm(flight.positions - flight.goals[:, :3], axis=1)
            figure.add_trace(_line(t, off, f"distance {name}", 7 - last, dash), 3, 1)
    if aimed:
        figure.add_trace(_line(t, np.degrees(flight.goals[:, 3]), "yaw target", 5, "dash"), 2, 1)
        figure.update_yaxes(type="log", dtick=1, row=3)
    else:
        figure.add_trace(_line(t, np.linalg.norm(flight.states[:, 8:11], axis=1), "speed", 7), 3, 1)
        figure.update_yaxes(title_text="speed (m/s)", row=3)
    for note in [note for note in flight.notes if note.subject == "mode" and note.time][:30]:
        figure.add_vline(note.time, line={"color": "grey", "width": 1})
    return figure


def thrusters(flight: Flight) -> Any:
    figure = _stack("Thrusters and saturation", "force (N)", "largest share of a limit")
    for i, name in enumerate(flight.vehicle.thruster_names):
        figure.add_trace(_line(flight.times, flight.forces[:, i], name, i), 1, 1)
    busiest = thrust_shares(flight).max(axis=1)
    figure.add_trace(_line(flight.times, busiest, "busiest", 7, fill="tozeroy"), 2, 1)
    return figure.update_yaxes(range=[0, 1.05], row=2)


def disturbance(flight: Flight) -> Any:
    """The observer's estimate and, from a simulation, the true outside wrench."""
    figure = _stack("Disturbance, in the body frame", "force (N)", "torque (N m)")
    for group, word, dash in ((DISTURBANCE, "estimated", "solid"), (OUTSIDE, "outside", "dash")):
        for i, values in enumerate(flight.extras[group].T if group in flight.extras else ()):
            line = _line(flight.times, values, f"{AXES[i]} {word}", i, dash)
            figure.add_trace(line, 1 + i // 3, 1)
    return figure


def terms(flight: Flight) -> Any:
    """A menu chooses the axis."""
    times, signals = (np.array(part) for part in zip(*flight.loops, strict=True))
    figure = _stack("PID terms", "outer loop", "inner loop")
    for axis in range(6):
        for row in (0, 1):
            loop = axis // 3 * 2 + row
            for j, term in enumerate(SIGNALS[2:], 2):
                line = _line(
                    times, signals[:, loop, j, axis % 3], f"{LOOPS[loop]} {term}", j - 2 + 4 * row
                )
                figure.add_trace(line.update(visible=not axis), row + 1, 1)
    buttons = [
        {
            "label": name,
            "method": "restyle",
            "args": [{"visible": [i // 8 == axis for i in range(48)]}],
        }
        for axis, name in enumerate(("x", "y", "z", "roll", "pitch", "yaw"))
    ]
    menu = {"type": "buttons", "direction": "right", "buttons": buttons, "x": 1, "y": 1.12}
    return figure.update_layout(updatemenus=[menu])


def replay(flight: Flight) -> Any:
    hubs = np.array([thruster.position for thruster in flight.vehicle.thrusters])
    size, extent = np.abs(hubs).max() or 0.1, np.ptp(flight.positions, axis=0).max()
    hubs = np.vstack([hubs, [1.8 * size, 0.0, 0.0]]) * max(1.0, 0.06 * extent / size)

    def body(row: int) -> Any:
        ends = Rotation.from_quat(flight.orientations[row]).apply(hubs)
        x, y, z = (np.stack([0 * ends, ends], axis=1).reshape(-1, 3) + flight.positions[row]).T
        return go.Scatter3d(
            x=x, y=y, z=z, mode="lines", line={"width": 6, "color": _COLOURS[1]}, name="vehicle"
        )

    rows = np.unique(np.linspace(0, len(flight.times) - 1, _FRAMES).astype(int))
    frames = [
        go.Frame(data=[body(row)], traces=[0], name=f"{flight.times[row]:.2f}") for row in rows
    ]
    x, y, z = flight.positions[:: len(flight.times) // _MOST_POINTS + 1].T
    path = go.Scatter3d(x=x, y=y, z=z, mode="lines", line={"color": _COLOURS[0]}, name="path")
    middle = (flight.positions.min(axis=0) + flight.positions.max(axis=0)) / 2
    half = extent / 2 + np.abs(hubs).max()
    scene = {
        f"{axis}axis": {"range": [c - half, c + half]}
        for axis, c in zip("xyz", middle, strict=True)
    }
    now = {"mode": "immediate", "frame": {"duration": 60, "redraw": True}, "fromcurrent": True}
    buttons = [
        {"label": word, "method": "animate", "args": [to, now]}
        for word, to in (("play", None), ("pause", [None]))
    ]
    steps = [{"label": f.name, "method": "animate", "args": [[f.name], now]} for f in frames]
    return go.Figure([body(0), path], frames=frames).update_layout(
        title="Replay",
        height=620,
        scene=scene | {"aspectmode": "cube"},
        updatemenus=[{"type": "buttons", "buttons": buttons}],
        sliders=[{"steps": steps, "currentvalue": {"suffix": " s"}}],
    )


def layout(vehicle: Vehicle) -> Any:
    figure, size = go.Figure(), max(np.abs([t.position for t in vehicle.thrusters]).max(), 0.05)
    for thruster in vehicle.thrusters:
        tip = thruster.position + 0.5 * size * np.array(thruster.direction)
        x, y, z = np.transpose([thruster.position, tip])
        figure.add_scatter3d(
            x=x, y=y, z=z, name=thruster.name, marker={"size": [12, 0]}, line={"width": 6}
        )
    return figure.update_layout(
        title="Thrusters: each line is a force on the body", height=560, scene_aspectmode="data"
    )


def envelope(extents: Array) -> Any:
    figure = make_subplots(1, 2, subplot_titles=["force (N)", "torque (N m)"])
    for column, rows in enumerate((slice(0, 3), slice(3, 6)), 1):
        low, high = extents[rows].T
        figure.add_bar(y=AXES[rows], base=low, x=high - low, orientation="h", row=1, col=column)
    return figure.update_layout(height=280, showlegend=False).update_yaxes(autorange="reversed")
