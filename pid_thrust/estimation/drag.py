"""The drag that a flyer's file leaves out, learnt while it flies a trajectory."""

from pid_thrust.geometry import Vector, clamp, low_pass_share

_PRIOR = 10.0
"""In (m/s²)² s: the evidence that the last estimate is worth. A tenth of a second at 1 g."""
_MEMORY = 3.0
"""In s: the time constant with which evidence fades."""
TYPICAL_DRAG, _MOST = 0.3, 2.0
"""In 1/s: a multirotor's drag per speed and mass, and the most that is believed."""


class DragEstimator:
    """Recursive least squares on: change of the disturbance = -rate * change of the velocity.

    An observer that takes the disturbance as steady trails a drag that turns with the velocity.
    With this term in its model it does not. A steady wind has no part in either change.
    """

    def __init__(self) -> None:
        self.rate = 0.0
        """Level drag per speed and mass, in 1/s."""
        self._evidence = 0.0

    def update(self, dt: float, speeding: Vector, unforeseen: Vector) -> Vector:
        """From the velocity's change over `dt`, and the filter's correction to the disturbance.
        Returns the drag's change."""
        speeding = speeding.horizontal()
        if dt:
            fading = self._evidence * low_pass_share(dt, _MEMORY)
            self._evidence += speeding.dot(speeding) / dt - fading
            step = speeding.dot(unforeseen) / dt / (_PRIOR + self._evidence)
            self.rate = clamp(self.rate - step, 0.0, _MOST)
        return speeding * -self.rate
