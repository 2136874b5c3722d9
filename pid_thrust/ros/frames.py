"""The names of frames, and the conventions that they are in."""

from typing import Any, Literal

from rclpy.node import Node

from pid_thrust.estimation.conventions import Conventions
from pid_thrust.geometry import Quaternion, Triple
from pid_thrust.ros.messages import xyz, xyzw


def namespaced(node: Node, frame: str) -> str:
    """A frame name that no other vehicle of a fleet has."""
    return f"{node.get_namespace()}/{frame}".lstrip("/")


class Frames:
    """The world's and the body's frame, as odometry names them.

    A message in either is in the conventions that were declared for odometry.
    """

    def __init__(self, node: Node, conventions: Conventions) -> None:
        self.conventions = conventions
        self.world: str | None = None
        self.child = namespaced(node, "base_link")
        self.body = self.child
        """Forward-left-up: the frame of what we publish."""
        self._names: tuple[str, str] | None = None

    def differ(self, world: str, body: str) -> bool:
        """Whether odometry in these frames would be a change. Raises ValueError if their names
        say, as REP 103 has it, that they are not what was declared."""
        if (world, body) == self._names:
            return False
        for key, name, suffix in (("world", world, "ned"), ("body", body, "frd")):
            if name.endswith(f"_{suffix}") and not getattr(self.conventions, suffix):
                raise ValueError(f"its frame is {name!r}; set odometry.{key} to {suffix}")
        return self.world is not None and world.lstrip("/") != self.world

    def learn(self, world: str, body: str) -> None:
        if (world, body) != self._names:
            self._names, self.world = (world, body), world.lstrip("/")
            self.child = body.lstrip("/") or self.child
            self.body = self.child + "_flu" * self.conventions.frd

    def vectors(self, frame: str, *messages: Any) -> tuple[Literal["body", "world"], list[Triple]]:
        """Which of the two frames these are in, and them in our conventions."""
        frame, parts = frame.lstrip("/"), [xyz(message) for message in messages]
        if frame in ("", self.body):
            return "body", parts
        if frame == self.child:
            return "body", [self.conventions.body(part) for part in parts]
        if frame == self.world:
            return "world", [self.conventions.world(part) for part in parts]
        if self.world is None:
            raise ValueError(f"it is in the frame {frame!r}, and no odometry has named its frames")
        raise ValueError(
            f"it is in the frame {frame!r}; send it in odometry's {self.world!r} or {self.child!r}"
        )

    def require_world(self, frame: str) -> None:
        if frame.lstrip("/") not in ("", self.world):
            raise ValueError(f"it is in the frame {frame!r}; send it in odometry's {self.world!r}")

    def pose(self, message: Any) -> tuple[Triple, Quaternion]:
        """A PoseStamped, in our conventions."""
        self.require_world(message.header.frame_id)
        position, orientation = xyz(message.pose.position), xyzw(message.pose.orientation)
        return self.conventions.world(position), self.conventions.attitude(orientation)
