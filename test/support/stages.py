"""Models and records, for the tests of one stage alone."""

from functools import cache

import numpy as np

from pid_thrust import State, Vehicle
from pid_thrust.builder import ModelBuilder
from pid_thrust.modes.base import Situation
from pid_thrust.records import Contact, Demand, Diagnosis, Estimate, Feedback, Odometry, Status
from pid_thrust.signals import Motion
from support.vehicles import matrix

DT = 0.01


def model_of(name, **keys):
    """A shipped vehicle's model. A key's `__` stands for a dot."""
    return _model(name, tuple((key.replace("__", "."), value) for key, value in keys.items()))


@cache
def _model(name, keys):
    return ModelBuilder(Vehicle.load(name, dict(keys))).model


def seen(now=0.0, **state):
    """The estimate on a step that brought this state."""
    motion = Motion.of(State(**state))
    odometry = Odometry(motion, True, now, DT, DT, 0.0, overdue=False, stale=False, sampled=now)
    return Estimate(odometry, motion, reckoned=motion.velocity_world)


def sent(model, forces=None, now=0.0):
    """The allocator's feedback after commanding these forces."""
    effect = matrix(model.vehicle)
    forces = np.zeros(effect.shape[1]) if forces is None else np.array(forces, float)
    return Feedback(now, forces, np.zeros(len(forces)), effect @ forces, effect)


def situation(model, estimate=None, contact=None, **status):
    records = estimate or seen(), contact or Contact(), Status(**status), Demand(), Diagnosis()
    return Situation(model, *records, sent(model))
