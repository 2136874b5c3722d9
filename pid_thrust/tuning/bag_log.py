"""Read a rosbag2 recording, MCAP or SQLite, without ROS. One cut short is read up to there."""

import sqlite3
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
from mcap.records import Channel, Message, Schema
from mcap.stream_reader import StreamReader
from rosbags.typesys import Stores, get_typestore

from pid_thrust.config.vehicle import Vehicle
from pid_thrust.errors import ConfigError
from pid_thrust.estimation.conventions import Conventions
from pid_thrust.files.ledger import declare_input
from pid_thrust.signals import STATE_COLUMNS, Array, State
from pid_thrust.tuning.log import Log, sound_log

_ODOMETRY, _ARRAY = "nav_msgs/msg/Odometry", "std_msgs/msg/Float64MultiArray"
_FORCES, _ANGLES = "/thrusters/forces", "/thrusters/angles"
_PARTS = ("metadata.yaml", "*.mcap*", "*.db3*")
"""All that belongs to a bag, whether it is read or not."""

Record = tuple[str, str, int, bytes]
"""Topic, type, the time of recording in ns, and the serialised message."""


def read_bag(path: Path, vehicle: Vehicle, namespace: str | None = None) -> Log:
    store = get_typestore(Stores.ROS2_HUMBLE)
    dropped, count = Counter[str](), len(vehicle.thrusters)
    conventions, topics = Conventions.of(vehicle.odometry), dict[str, str]()
    numbers: dict[str, array[float]] = defaultdict(lambda: array("d"))
    for topic, kind, stamp, data in _records(path, dropped):
        topics[topic] = kind
        if kind == _ODOMETRY or (kind == _ARRAY and topic.endswith((_FORCES, _ANGLES))):
            try:
                message: Any = store.deserialize_cdr(data, kind)
                row = _state(message, conventions) if kind == _ODOMETRY else message.data.tolist()
            except Exception:  # The library raises whatever its parsing trips over.
                row = []
            if (kind == _ODOMETRY and row) or len(row) == count:
                numbers[topic].extend([stamp * 1e-9, *row])
            else:
                dropped[f"messages on {topic} that are damaged or not for {count} thrusters"] += 1
    if dropped and not topics:
        raise ConfigError.at(path, "is damaged from its start", "try to recover it first")
    steered = [thruster.steering is not None for thruster in vehicle.thrusters]
    odometry, *commands = _choose(path, topics, namespace, any(steered))
    states = np.frombuffer(numbers[odometry] or array("d", [np.nan] * 14)).reshape(
        -1, len(STATE_COLUMNS)
    )
    forces, *angles = (_held(numbers[topic], count, states[:, 0]) for topic in commands)
    rows = np.hstack([states, forces, *(part[:, steered] for part in angles)])
    return sound_log(
        str(path), vehicle, rows, dropped, place=lambda i: f"{path}, message {i + 1} on {odometry}"
    )


def _state(message: Any, conventions: Conventions) -> list[float]:
    pose, twist, q = message.pose.pose, message.twist.twist, message.pose.pose.orientation
    place, linear, angular = ((v.x, v.y, v.z) for v in (pose.position, twist.linear, twist.angular))
    state = conventions.read(State(place, (q.x, q.y, q.z, q.w), linear, angular))
    return [*state.position, *state.orientation, *state.linear_velocity, *state.angular_velocity]


def _held(numbers: "array[float]", count: int, times: Array) -> Array:
    """The command that answered each state. NaN where none came near it."""
    rows = np.array(numbers or [np.nan] * (count + 1)).reshape(-1, count + 1)
    rows = rows[rows[:, 0].argsort(kind="stable")]
    slack = np.median(np.diff(times)) / 2 if len(times) > 1 else 0.0
    latest = rows[np.searchsorted(rows[:, 0], times + slack).clip(min=1) - 1]
    return np.where(np.abs(times - latest[:, 0])[:, None] < 0.5, latest[:, 1:], np.nan)


def _choose(path: Path, topics: dict[str, str], namespace: str | None, steers: bool) -> list[str]:
    spaces = [topic.removesuffix(_FORCES) for topic in topics if topic.endswith(_FORCES)]
    if namespace is None and len(spaces) > 1:
        problem = f"has several vehicles: {', '.join(space or '/' for space in spaces)}"
        raise ConfigError.at(path, problem, "choose one with --namespace")
    space = (spaces or [""])[0] if namespace is None else f"/{namespace.strip('/')}".rstrip("/")
    odometry = [topic for topic, kind in topics.items() if kind == _ODOMETRY]
    wanted = [odometry[0] if len(odometry) == 1 else f"{space}/odom", space + _FORCES]
    wanted += [space + _ANGLES] * steers
    if missing := [topic for topic in wanted if topic not in topics]:
        problem = f"has no {' or '.join(missing)}, but has {', '.join(topics) or 'no messages'}"
        raise ConfigError.at(path, problem, "record odometry and the thruster topics")
    return wanted


def _records(path: Path, dropped: Counter[str]) -> Iterator[Record]:
    """The files are read by themselves, since a recorder that is killed writes no metadata."""
    files = [path] if path.is_file() else sorted([*path.glob("*.mcap"), *path.glob("*.db3")])
    if not files:
        remedy = "give a bag's folder or its file, and decompress any .zstd first"
        raise ConfigError.at(path, "holds no .mcap or .db3 file", remedy)
    for part in _PARTS:
        for file in files[0].parent.glob(part):
            declare_input(file)
    for file in files:
        try:
            yield from _of_mcap(file) if file.suffix == ".mcap" else _of_sqlite(file)
        except Exception:  # As above.
            dropped["files that are cut short or damaged, and were read up to there"] += 1


def _of_mcap(path: Path) -> Iterator[Record]:
    kinds, channels = dict[int, str](), dict[int, tuple[str, str]]()
    with path.open("rb") as file:
        for record in StreamReader(file).records:
            if isinstance(record, Message):
                yield (*channels[record.channel_id], record.log_time, record.data)
            elif isinstance(record, Schema):
                kinds[record.id] = record.name
            elif isinstance(record, Channel):
                channels[record.id] = (record.topic, kinds.get(record.schema_id, ""))


def _of_sqlite(path: Path) -> Iterator[Record]:
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
        database.execute("PRAGMA writable_schema = ON")  # Lets it open a file that is too short.
        topics = {key: rest for key, *rest in database.execute("SELECT id, name, type FROM topics")}
        for key, stamp, data in database.execute("SELECT topic_id, timestamp, data FROM messages"):
            yield (topics[key][0], topics[key][1], stamp, data)
