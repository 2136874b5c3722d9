from math import atan2, hypot, pi

import numpy as np
import pytest
from pytest import approx
from scipy.spatial.transform import Rotation

from pid_thrust import Allocator, Vehicle
from pid_thrust.geometry import wrap
from support.cases import sweep
from support.generated import description
from support.vehicles import Loop, boat, each

FERRY = Vehicle.load("milliampere")
NOISY = {f"{what}_noise": 0.001 for what in ("position", "velocity", "attitude", "rate")}


def steering(limit, rate=1.0, axis=(0, 0, 1)):
    return {"axis": axis, "min_angle": -limit, "max_angle": limit, "max_rate": rate}


def outboards(limit, low=-20.0):
    astern = {f"thrusters.t{i}.position": [-1, y, 0] for i, y in enumerate((0.5, -0.5))}
    return each(boat(low, 40.0, astern), steering=steering(limit))


def copter(places, axes, limit=0.6):
    rows = [(place, [0, 0, 1], 0.0, 9.0, 0.015 * (-1) ** i, 0.03) for i, place in enumerate(places)]
    tilts = {f"thrusters.t{i}.steering": steering(limit, 5.0, axis) for i, axis in axes.items()}
    return Vehicle.load(
        description({"mass": 1.2, "inertia": [0.012, 0.015, 0.024]}, {}, rows), tilts
    )


TRICOPTER = copter([[0.12, 0.2, 0], [0.12, -0.2, 0], [-0.24, 0, 0]], {2: (1, 0, 0)})
PLUS = [[0.2, 0, 0], [0, 0.2, 0], [-0.2, 0, 0], [0, -0.2, 0]]
TILT_QUAD = copter(PLUS, dict(enumerate(PLUS)))


def wrench_of(vehicle, forces, angles):
    total = np.zeros(6)
    for t, force, angle in zip(vehicle.thrusters, forces, angles, strict=True):
        axis = np.array(t.steering.axis if t.steering else [0, 0, 1])
        push = force * Rotation.from_rotvec(angle * axis).apply(t.direction)
        total += [*push, *(np.cross(t.position, push) + t.torque_per_force * push)]
    return total


def test_two_azimuths_share_a_wrench_as_worked_by_hand():
    result = Allocator(FERRY).allocate([200, 300, 0, 0, 0, 180])
    assert result.forces == approx([hypot(100, 200), hypot(100, 100)])
    assert result.angles == approx([atan2(200, 100), pi / 4])


@pytest.mark.parametrize("objective", ["l2", "l1", "direction"])
@pytest.mark.parametrize(
    "vehicle", [FERRY, outboards(0.6), outboards(2.2, 0.0), outboards(pi), TILT_QUAD]
)
def test_every_attainable_wrench_is_met_within_the_angle_limits(vehicle, objective):
    allocator, random = Allocator(vehicle, objective=objective), np.random.default_rng(0)
    ends = np.array(
        [
            (t.min_force, t.max_force, t.steering.min_angle, t.steering.max_angle)
            for t in vehicle.thrusters
        ]
    ).T
    for _ in range(60):
        forces = np.clip(1.3 * random.uniform(*ends[:2]), *ends[:2])
        if vehicle.thrusters[0].steering.wraps:
            forces = np.abs(forces)
        wrench = wrench_of(vehicle, forces, random.uniform(*ends[2:]))
        result = allocator.allocate(wrench)
        assert (ends[2] <= result.angles).all() and (result.angles <= ends[3]).all()
        assert wrench_of(vehicle, result.forces, result.angles) == approx(result.achieved, abs=1e-9)
        assert result.achieved == approx(wrench, abs=1e-3 * np.linalg.norm(wrench))


def test_the_envelope_counts_steering():
    assert Allocator(FERRY).envelope()[[0, 1, 5], 1] == approx([1000, 1000, 1800], rel=1e-3)
    assert Allocator(outboards(0.6)).envelope()[0] == approx([-40, 80], rel=1e-3)


def test_it_turns_no_faster_than_it_can_and_says_what_it_gives_meanwhile():
    allocator, wrench = Allocator(FERRY), [0, 400, 0, 0, 0, 0]
    results = [allocator.allocate(wrench, 0.1) for _ in range(40)]
    turns = np.diff([[0, 0], *(result.angles for result in results)], axis=0)
    assert turns.max(axis=0) == approx([0.06014405, 0.06550221])
    assert all(wrench_of(FERRY, r.forces, r.angles) == approx(r.achieved) for r in results)
    assert max(np.linalg.norm(result.shortfall) for result in results) < 410
    assert results[-1].achieved == approx(wrench, abs=0.01)


def test_a_full_turns_range_wraps():
    allocator = Allocator(FERRY)
    allocator.allocate([-400, 40, 0, 0, 0, 0])
    angles = [allocator.allocate([-400, -40, 0, 0, 0, 0], 0.1).angles[0] for _ in range(10)]
    assert np.abs(angles).min() > 3.0 and angles[-1] == approx(atan2(-1, -10))


def test_one_that_can_reverse_does_so_and_does_not_turn_round():
    allocator = Allocator(outboards(pi))
    result = allocator.allocate([-20, 0, 0, 0, 0, 0], 0.01)
    assert (*result.forces, *result.angles) == approx([-10, -10, 0, 0], abs=1e-6)


@pytest.mark.parametrize("vehicle", [FERRY, outboards(pi / 2), outboards(0.6)])
@pytest.mark.parametrize("pattern", ["noise", "alternating", "zero"])
def test_near_zero_thrust_it_does_not_spin_to_and_fro(vehicle, pattern):
    allocator, random = Allocator(vehicle), np.random.default_rng(0)
    size = 0.01 * vehicle.thrusters[0].max_force * (pattern != "zero")
    angles = []
    for step in range(1500):
        wrench = random.normal(size=6) if pattern == "noise" else np.ones(6) * (-1) ** (step // 25)
        angles.append(allocator.allocate(size * wrench, 0.02).angles)
    assert np.abs(np.diff(angles[300:], axis=0)).sum(axis=0).max() < 1.0


def test_a_slight_wrench_that_lasts_is_served():
    allocator = Allocator(FERRY)
    results = [allocator.allocate([0, 2, 0, 0, 0, 0], 0.05) for _ in range(400)]
    assert results[-1].achieved == approx([0, 2, 0, 0, 0, 0], abs=0.01)


def test_a_dead_thruster_is_neither_driven_nor_turned():
    allocator = Allocator(FERRY)
    allocator.set_health("rear", 0.0)
    result = allocator.allocate([100, 0, 0, 0, 0, 180])
    assert (*result.forces, *result.angles) == approx([100 * 2**0.5, 0, pi / 4, 0])


@pytest.mark.parametrize("current", sweep([[-0.2, -0.3, 0]], [[0, 0, 0], [0.3, 0, 0]]))
def test_the_milliampere_moves_sideways_and_holds_station_without_spinning(current):
    loop = Loop(
        FERRY.overlaid({"odometry.rate": 20}),
        {"plant": {"current": current, "model_error": 0.1, **NOISY}},
    )
    loop.pilot.set_target(position=[0, 5, 0], yaw=0.0)
    yaws, angles = [], []
    loop.run(120, lambda: yaws.append(loop.yaw))
    path = loop.run(60, lambda: angles.append(loop.command.angles))
    assert np.abs(path - [0, 5, 0]).max() < 0.03 and np.abs(yaws).max() < 0.1
    assert max(abs(wrap(turn)) for turn in np.ravel(angles - angles[0])) < 0.5


@pytest.mark.parametrize("vehicle", [TRICOPTER, TILT_QUAD])
def test_tilt_rotors_fly(vehicle):
    loop = Loop(vehicle, {"plant": {"model_error": 0.1, **NOISY}})
    loop.pilot.set_target(position=[2, 2, 1], yaw=1.5)
    assert loop.run(15)[-1] == approx([2, 2, 1], abs=0.02)
    assert loop.yaw == approx(1.5, abs=0.02)
