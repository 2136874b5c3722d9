"""What every mode is given, and what it must do."""

from typing import NamedTuple

import numpy as np

from pid_thrust.model.model import Model, Trim
from pid_thrust.records import Contact, Demand, Diagnosis, Estimate, Feedback, Forces, Status
from pid_thrust.setpoints import Coast, Setpoint
from pid_thrust.signals import Wrench


class Situation(NamedTuple):
    """The newest record of each stage. The last three are from the step before."""

    model: Model
    estimate: Estimate
    contact: Contact
    status: Status
    demand: Demand
    diagnosis: Diagnosis
    feedback: Feedback

    @property
    def trim(self) -> Trim:
        return self.contact.touch_down or self.demand.trim

    @property
    def hover(self) -> float:
        return self.model.hover(self.trim)

    @property
    def lift(self) -> float:
        """The upward force that was asked for in the last step."""
        return self.estimate.motion.vertical_body.dot(self.demand.wrench[:3])

    def open_loop(self, lift: float | None = None) -> Wrench:
        """The wrench that keeps the vehicle as it is without feedback, or gives this lift."""
        vertical = (
            None if self.estimate.odometry.stale else self.estimate.odometry.motion.vertical_body
        )
        return self.model.open_loop(self.hover if lift is None else lift, vertical, self.trim)

    def no_thrust(self) -> Setpoint:
        return Setpoint(Forces(np.zeros(len(self.model.vehicle.thrusters))))

    def carry_on(self) -> Setpoint:
        """For a step with no sample. Holding its last wrench for long could upset a flyer."""
        tips = (
            (self.model.capability.tilts or self.contact.touching)
            and self.estimate.odometry.overdue
            and not self.status.grounded
            and self.contact.test_lift is None
        )
        return Setpoint(Coast(self.hover) if tips and not self.status.wrenches else None)


class FlightMode:
    """An instance lasts for one stay in the mode."""

    def __init__(self, now: Situation) -> None:
        pass

    def update(self, now: Situation) -> Setpoint:
        raise NotImplementedError
