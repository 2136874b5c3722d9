"""Other ways to allocate. Each takes a vehicle, and gives a function from a wrench to forces."""

from collections.abc import Callable

import cvxpy as cp
import numpy as np
from scipy.optimize import lsq_linear

from pid_thrust import Vehicle
from pid_thrust.geometry import FORWARD, swing
from pid_thrust.signals import Array
from pid_thrust.vehicle.layout import wrench_matrix

Allocate = Callable[[Array], Array]

# ArduSub's VECTORED_6DOF factors (ArduPilot, AP_Motors6DOF.cpp): a row for each motor, and the
# columns forward, lateral, throttle, roll, pitch, yaw.
_ARDUSUB = np.array(
    [
        [-1, 1, 0, 0, 0, 1], [-1, -1, 0, 0, 0, -1], [1, 1, 0, 0, 0, -1], [1, -1, 0, 0, 0, 1],
        [0, 0, -1, 1, -1, 0], [0, 0, -1, -1, -1, 0], [0, 0, -1, 1, 1, 0], [0, 0, -1, -1, 1, 0],
    ],
    float,
)  # fmt: skip


def layout_of(vehicle: Vehicle) -> tuple[Array, Array, Array]:
    low, high = np.array([(t.min_force, t.max_force) for t in vehicle.thrusters]).T
    return wrench_matrix(vehicle.thrusters, vehicle.body.center_of_mass), low, high


def cvxpy_resolve(vehicle: Vehicle) -> Allocate:
    """The smallest DPP statement of bounded least squares, on the solver that cvxpy picks."""
    effect, low, high = layout_of(vehicle)
    force, wanted = cp.Variable(len(low)), cp.Parameter(6)
    cost = cp.sum_squares(effect @ force - wanted) + 1e-6 * cp.sum_squares(force)
    problem = cp.Problem(cp.Minimize(cost), [force >= low, force <= high])

    def allocate(wrench: Array) -> Array:
        wanted.value = wrench
        problem.solve(warm_start=True)
        return np.asarray(force.value)

    return allocate


def bvls(vehicle: Vehicle) -> Allocate:
    """With the same slight cost on effort, without which its answer is not unique."""
    effect, low, high = layout_of(vehicle)
    stacked, zeros = np.vstack([effect, 1e-3 * np.eye(len(low))]), np.zeros(len(low))
    return lambda wrench: (
        lsq_linear(stacked, np.concatenate([wrench, zeros]), (low, high), "bvls").x
    )


def skadipy_qp(vehicle: Vehicle) -> Allocate:
    from pyquaternion import Quaternion
    from shapely import Point
    from skadipy import actuator, allocator

    actuators = []
    for thruster in vehicle.thrusters:
        x, y, z, w = swing(FORWARD, thruster.direction)
        limits = {"limits": [thruster.min_force, thruster.max_force]}
        actuators.append(
            actuator.Fixed(Point(thruster.position), Quaternion(w, x, y, z), 1.0, limits)
        )
    peer = allocator.QuadraticProgramming(actuators, list(range(6)))
    peer.compute_configuration_matrix()
    return lambda wrench: np.ravel(peer.allocate(wrench[:, None])[0])


def pseudo_inverse(vehicle: Vehicle) -> Allocate:
    effect, low, high = layout_of(vehicle)
    inverse = np.linalg.pinv(effect)
    return lambda wrench: np.minimum(np.maximum(inverse.dot(wrench), low), high)


def ardusub(vehicle: Vehicle) -> Allocate:
    """For the BlueROV2 Heavy. Its two sets of motors are each scaled back when one saturates.

    ArduSub has no units, so each axis is given the gain that makes it exact by itself.
    """
    effect, low, high = layout_of(vehicle)
    mixer = _ARDUSUB / np.diag(effect @ _ARDUSUB)

    def allocate(wrench: Array) -> Array:
        forces = mixer.dot(wrench)
        loads = np.maximum(forces / low, forces / high).reshape(2, 4).max(axis=1)
        return forces / np.maximum(loads, 1.0).repeat(4)

    return allocate
