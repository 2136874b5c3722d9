"""Which axes an allocator serves, and in what order."""

from collections.abc import Collection

import numpy as np

from pid_thrust.config.allocation_rules import priority_groups
from pid_thrust.config.options import AllocationOptions
from pid_thrust.signals import Array
from pid_thrust.vehicle import layout


def order_of(
    options: AllocationOptions,
    up: int,
    arms: Array,
    driven: Collection[int],
    tangled: Collection[int],
) -> tuple[Array, list[list[int]]]:
    """The weights of fx to tz, and the groups of axes in strict order."""
    counted = sorted({*driven, *tangled})
    if options.weights is not None:
        weights = np.array(options.weights)
    else:
        # Least squares compares a torque with the force that gives it, at any size of vehicle.
        weights = 1 / arms if options.objective == "l2" else np.ones(6)
    if options.priority is not None:
        groups = priority_groups(options.priority)
    elif options.weights is not None or options.objective == "direction":
        groups = [counted]
    else:
        groups = [[axis for axis in group if axis in driven] for group in layout.priorities(up)]
        groups.append(list(tangled))
    return weights, [
        [axis for axis in group if axis in counted and weights[axis]] for group in groups
    ]
