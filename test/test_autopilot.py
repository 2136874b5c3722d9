from math import inf, nan, pi

import numpy as np
import pytest
from pytest import approx

from pid_thrust import Autopilot, State, Vehicle
from pid_thrust.geometry import UP, about
from support.vehicles import Loop


def armed(name="bluerov2_heavy", *overlays):
    pilot = Autopilot(Vehicle.load(name, *overlays))
    pilot.arm()
    if name == "x500":  # Seen to fall, it knows that it is in the air.
        pilot.step(0.0, State(linear_velocity=[0, 0, -1]))
        pilot.forget_goal()
    pilot.step(0.0, State())
    return pilot


def held_still(pilot, start, duration, each_step=lambda: None):
    """The commands while the vehicle does not move, and its odometry is alive."""
    commands = []
    for t in start + 0.01 * np.arange(1, round(duration * 100) + 1):
        each_step()
        commands.append(pilot.step(t, State(position=[0, 1e-12 * t, 0])))
    return commands


def test_disarmed_it_sends_zero_and_winds_nothing_up():
    waited, fresh = (Autopilot(Vehicle.load("bluerov2_heavy")) for _ in range(2))
    for pilot in (waited, fresh):
        pilot.set_target(position=[1, 0, 0])
    assert not np.any([command.forces for command in held_still(waited, 0, 30)])
    assert waited.mode == "disarmed"
    assert waited.arm().accepted and fresh.arm().accepted
    first = held_still(fresh, 0, 0.01)[0]
    assert waited.step(30.0, State()).forces == approx(first.forces)
    assert first.forces.any()


def test_arming_needs_odometry():
    pilot = Autopilot(Vehicle.load("x500"))
    assert pilot.arm().accepted
    assert not pilot.step(0.0, None).forces.any()
    answer = pilot.arm()
    assert (pilot.mode, answer.accepted) == ("disarmed", False)
    assert "no odometry" in answer.reason


def test_arming_needs_the_thrust_to_hover():
    answer = Autopilot(Vehicle.load("x500", {"body.mass": 4.0})).arm()
    assert not answer.accepted and "cannot hold up its 39.2 N" in answer.reason


def test_weight_and_buoyancy_are_fed_forward():
    assert armed("x500").step(0.01, State()).forces == approx([2.064308 * 9.81 / 4] * 4)
    assert armed().step(0.01, State()).achieved == approx([0, 0, 0.981, 0, 0, 0], abs=1e-6)


def test_drag_is_fed_forward():
    no_feedback = {f"gains.velocity.{axis}": {"kp": 0, "ki": 0, "kd": 0} for axis in "xyz"}
    loop = Loop(Vehicle.load("bluerov2_heavy", no_feedback))
    loop.pilot.set_target(velocity=[0.3, 0, 0])
    loop.run(8)
    assert loop.command.achieved[0] == approx(13.7 * 0.3 + 141 * 0.09, rel=1e-3)


def test_disarming_forgets_the_target():
    loop = Loop("bluerov2")
    loop.pilot.set_target(position=[50, 0, 0])
    loop.run(2)
    loop.pilot.disarm()
    stopped = loop.run(5)[-1]
    loop.pilot.arm()
    assert loop.run(10)[-1] == approx(stopped, abs=0.01)


def test_what_a_target_leaves_out_keeps_its_last_one():
    loop = Loop("x500")
    loop.pilot.set_target(position=[1, 2, 3])
    loop.pilot.set_target(yaw=1.0)
    assert (*loop.run(12)[-1], loop.yaw) == approx((1, 2, 3, 1), abs=0.005)


def test_a_velocity_is_in_the_world_frame_and_replaces_the_position():
    loop = Loop("bluerov2_heavy", {"plant.yaw": pi / 2})
    loop.pilot.set_target(position=[9, 9, 9])
    loop.pilot.set_target(velocity=[0.3, 0, 0])
    loop.run(10)
    assert loop.plant.state.linear_velocity == approx((0, -0.3, 0), abs=0.002)


def test_with_a_position_it_is_fed_forward_so_a_moving_target_is_not_trailed():
    loop = Loop("x500")
    loop.run(
        15, lambda: loop.pilot.set_target(position=[loop.plant.time, 0, 0], velocity=[1, 0, 0])
    )
    assert loop.position == approx([15, 0, 0], abs=0.04)


@pytest.mark.parametrize(("frame", "way"), [("body", [0, 1, 0]), ("world", [1, 0, 0])])
def test_a_twist_expires_and_the_vehicle_holds_without_turning_back(frame, way):
    loop = Loop("bluerov2_heavy", {"plant.yaw": pi / 2})
    path = loop.run(8, lambda: loop.pilot.set_twist([0.4, 0, 0], [0, 0, 0], frame))
    assert (path[-1] - path[-101]) == approx(0.4 * np.array(way), abs=0.005)
    after = loop.run(12) @ way
    assert after.max() - after[-1] < 0.02
    assert np.ptp(after[-200:]) < 0.001


def test_a_twist_that_expires_while_disarmed_leaves_no_target():
    loop = Loop("bluerov2", {"plant.position": [5, 5, 5]})
    loop.pilot.disarm()
    loop.pilot.set_twist([1, 0, 0], [0, 0, 0])
    loop.run(1)
    loop.pilot.arm()
    assert loop.run(5)[-1] == approx([5, 5, 5], abs=0.01)


def test_a_wrench_passes_through_and_then_expires():
    pilot, turned = armed(), State(orientation=about(UP, pi / 2))
    pilot.set_wrench([10, 0, 0], [0, 0, 1], "world")
    assert pilot.step(0.3, turned).achieved == approx([0, -10, 0, 0, 0, 1], abs=1e-6)
    assert pilot.step(0.6, turned).achieved == approx([0, 0, 0.981, 0, 0, 0], abs=1e-6)


def test_a_yaw_rate_against_a_held_vehicle_keeps_its_sign_and_a_bounded_lead():
    pilot = armed()
    commands = held_still(pilot, 0, 10, lambda: pilot.set_twist([0, 0, 0], [0, 0, 1]))
    assert min(command.achieved[5] for command in commands) > 0
    loop = Loop("bluerov2_heavy")
    loop.pilot, loop.plant.time = pilot, 10.6
    pilot.step(10.45, State())
    loop.run(10)
    assert 0 < loop.yaw < 1.5


def test_saturated_thrusters_stop_the_integrators():
    """Let go after a long or a short time against a wall, it does the same."""

    def request_after(duration):
        pilot = armed("bluerov2", {"gains.velocity.x.integral_limit": 1e6})
        pilot.set_target(position=[30, 0, 0])
        return held_still(pilot, 0, duration)[-1]

    short, long = request_after(10), request_after(40)
    assert long.requested[0] > long.achieved[0]
    assert long.requested[0] == approx(short.requested[0], rel=0.01)


def test_an_axis_that_cannot_be_driven_is_left_alone():
    pilot = armed("bluerov2")
    pitched = State(orientation=about((0, 1, 0), 0.3), angular_velocity=[0, 0.2, 0])
    assert all(pilot.step(0.01 * i, pitched).requested[4] == 0 for i in range(1, 100))


def test_the_sign_of_the_quaternion_does_not_matter():
    steady, flipping = armed("x500"), armed("x500")
    for i in range(1, 20):
        q = np.array(about((0.6, 0, 0.8), 0.05 * i))
        expected = steady.step(0.01 * i, State(orientation=q)).forces
        assert flipping.step(0.01 * i, State(orientation=q * (-1) ** i)).forces == approx(expected)


@pytest.mark.parametrize(
    "bad",
    [State(position=[nan, 0, 0]), State(orientation=[0, 0, 0, 0]), State(angular_velocity=[0, inf, 0]),
     State(linear_velocity=[1e300, 0, 0]), State(position=[1, 2]), State(position=None), State(position="xyz")],
)  # fmt: skip
def test_one_bad_state_is_skipped_and_spoils_nothing(bad):
    pilot, twin, off = armed(), armed(), State(position=[0.1, 0, 0])
    before = pilot.step(0.01, off).forces
    twin.step(0.01, off)
    assert pilot.step(0.02, bad).forces == approx(before)
    assert pilot.dropped
    assert pilot.step(0.03, off).forces == approx(twin.step(0.03, off).forces)


@pytest.mark.parametrize(
    "bad",
    [
        {"position": [nan, 0, 0], "yaw": 1},
        {"yaw": inf},
        {"orientation": [0] * 4},
        {"velocity": [1]},
    ],
)
def test_a_bad_target_raises_and_the_old_one_stands(bad):
    pilot = armed()
    with pytest.raises(ValueError, match=next(iter(bad))):
        pilot.set_target(**bad)
    assert held_still(pilot, 0, 0.2)[-1].achieved == approx([0, 0, 0.981, 0, 0, 0], abs=1e-6)


@pytest.mark.parametrize("silence", [None, State(orientation=[0, 0, 0, 0])])
def test_stale_odometry_means_zero_and_the_target_is_taken_up_when_it_returns(silence):
    loop = Loop("bluerov2_heavy")
    loop.pilot.set_target(position=[2, 0, 0])
    loop.run(1)
    assert loop.pilot.step(1.4, silence).forces.any()
    assert not loop.pilot.step(1.5, silence).forces.any()
    assert loop.pilot.mode == "failsafe"
    loop.plant.time = 3.0
    assert loop.run(12)[-1] == approx([2, 0, 0], abs=0.01)
    assert loop.pilot.mode == "autonomous"


def test_a_clock_that_restarts_does_not_stop_control():
    pilot = armed("x500")
    held_still(pilot, 100, 1)
    assert held_still(pilot, 0, 1)[-1].forces == approx([2.064308 * 9.81 / 4] * 4, rel=1e-4)


def test_it_gets_there_on_seven_thrusters_and_the_dead_one_gets_exactly_zero():
    loop = Loop("bluerov2_heavy")
    for side in (loop.pilot, loop.plant):
        side.set_health("front_left", 0.0)
    loop.pilot.set_target(position=[1, 1, -1], yaw=1.0)
    assert loop.run(15)[-1] == approx([1, 1, -1], abs=0.01)
    assert (loop.command.forces[1], loop.pilot.health["front_left"]) == (0.0, 0.0)


def test_depth_is_held_with_nothing_known_but_depth_and_attitude():
    loop = Loop("bluerov2_heavy", {"body.mass": 14.0})
    truth = loop.plant.odometry

    def depth_only():
        state = truth()
        known = {"position_known": [False, False, True], "velocity_known": [False] * 3}
        position = [nan, nan, state.position[2]]
        return State(position, state.orientation, [nan] * 3, state.angular_velocity, **known)

    loop.plant.odometry = depth_only
    order = loop.pilot.set_target(position=[7, 7, -2]).id
    assert loop.run(20)[-1] == approx([0, 0, -2], abs=0.01)
    assert loop.pilot.outcome(order).reason == "its position had never been known in x and y"
    order = loop.pilot.set_target(position=[0, 0, -2]).id
    loop.run(0.1)
    assert loop.pilot.outcome(order).status == "arrived"
    loop.plant.odometry = truth
    assert loop.run(5)[-1] == approx([0, 0, -2], abs=0.01)
