"""The observer's estimate on `estimate/odom` and `estimate/disturbance`."""

import numpy as np
from geometry_msgs.msg import WrenchStamped
from nav_msgs.msg import Odometry

from pid_thrust.autopilot import Autopilot
from pid_thrust.geometry import Rotation
from pid_thrust.ros.frames import Frames
from pid_thrust.ros.messages import fill_covariance, fill_odometry, fill_wrench
from pid_thrust.ros.node import BaseNode
from pid_thrust.signals import StateEstimate

_UNKNOWN = 1e3
"""The deviation of an axis that is unknown. Not every reader of odometry can take an infinity."""


class EstimateTopics:
    def __init__(self, node: BaseNode, pilot: Autopilot, frames: Frames) -> None:
        self._node, self._pilot, self._frames = node, pilot, frames
        self._odometry = node.output(Odometry, "estimate/odom"), Odometry()
        self._disturbance = node.output(WrenchStamped, "estimate/disturbance"), WrenchStamped()
        self._odometry_heard = self._disturbance_heard = False

    def look_for_subscribers(self) -> None:
        named = self._frames.world is not None
        self._odometry_heard = named and self._odometry[0].get_subscription_count() > 0
        self._disturbance_heard = named and self._disturbance[0].get_subscription_count() > 0

    def publish(self) -> None:
        heard = self._odometry_heard or self._disturbance_heard
        if not heard or (estimate := self._pilot.estimate) is None:
            return
        stamp, frames = self._node.stamp(), self._frames
        if self._odometry_heard:
            publisher, message = self._odometry
            message.header.stamp, message.header.frame_id = stamp, frames.world
            message.child_frame_id = frames.child
            fill_odometry(message, frames.conventions.write(estimate.state))
            self._fill_covariance(message, estimate)
            publisher.publish(message)
        if self._disturbance_heard:
            publisher, message = self._disturbance
            message.header.stamp, message.header.frame_id = stamp, frames.body
            center = self._pilot.dynamics.center_of_mass
            fill_wrench(message.wrench, center, estimate.disturbance.tolist())
            publisher.publish(message)

    def _fill_covariance(self, message: Odometry, estimate: StateEstimate) -> None:
        attitude, deviations = Rotation(*estimate.state.orientation), estimate.state_deviation
        position, turn, *twist = (np.minimum(deviations, _UNKNOWN).reshape(4, 3) ** 2).tolist()
        variances = position, attitude.variances(turn), *twist
        fill_covariance(message, self._frames.conventions, attitude, variances)
