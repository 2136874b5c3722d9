"""The names of frames."""

from typing import Literal

from rclpy.node import Node


def namespaced(node: Node, frame: str) -> str:
    """A frame name that no other vehicle of a fleet has."""
    return f"{node.get_namespace()}/{frame}".lstrip("/")


class Frames:
    """The world's and the body's frame, as odometry names them."""

    def __init__(self, node: Node) -> None:
        self.world: str | None = None
        self.body = namespaced(node, "base_link")

    def learn(self, world: str, body: str) -> None:
        self.world, self.body = world.lstrip("/"), body.lstrip("/") or self.body

    def kind(self, frame: str) -> Literal["body", "world"]:
        """Which of the two a twist or a wrench is in. Raises ValueError for any other."""
        frame = frame.lstrip("/")
        if frame in ("", self.body):
            return "body"
        if frame == self.world:
            return "world"
        if self.world is None:
            raise ValueError(f"it is in the frame {frame!r}, and no odometry has named its frames")
        raise ValueError(
            f"it is in the frame {frame!r}; send it in odometry's {self.world!r} or {self.body!r}"
        )

    def require_world(self, frame: str) -> None:
        if frame.lstrip("/") not in ("", self.world):
            raise ValueError(f"it is in the frame {frame!r}; send it in odometry's {self.world!r}")
