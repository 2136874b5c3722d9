"""The released Python names, their arguments and their defaults."""

import ast
import inspect
from importlib import import_module
from math import pi
from operator import attrgetter

import pytest
from pytest import approx

import pid_thrust
from pid_thrust import Autopilot, ConfigError, Mode, Plant, State, Vehicle

# What examples/ imported from outside `pid_thrust.__all__`. Users have copied those files.
IMPORTED = {
    "pid_thrust.cli.main": ["main"],
    "pid_thrust.geometry": ["wrap", "yaw_of"],
    "pid_thrust.ros.isolation": ["isolate", "node_command", "stop_all"],
}
IMPORTED_WITH_ROS = {"pid_thrust.ros.messages": ["fill", "stamp_of", "xyz", "xyzw"]}
MADE_BY_THE_PACKAGE = {"ConfigError", "Mode", "Vehicle"}  # Users do not call these constructors.


def signature(function):
    """Without annotations, such as `(dt, *, rate=None)`."""
    return str(inspect.Signature(map(bare, inspect.signature(function).parameters.values())))


def bare(parameter):
    """A default that is a kind of tuple is compared by its values."""
    default = parameter.default
    default = tuple(default) if isinstance(default, tuple) else default
    return parameter.replace(annotation=parameter.empty, default=default)


def same_calls_work(released, today):
    """Whether every call that fitted the released signature means the same under today's."""
    if released == today or not (released.startswith("(") and today.startswith("(")):
        return released == today
    (old_order, old), (new_order, new) = arguments(released), arguments(today)
    return (
        new_order[: len(old_order)] == old_order
        and all(name in new and default in (None, new[name]) for name, default in old.items())
        and all(new[name] is not None for name in new.keys() - old.keys())
    )


def arguments(text):
    """The positional names in order, and each name's default as text, or None if it has none."""
    given = ast.parse(f"def f{text}: pass").body[0].args
    missing = [None] * (len(given.args) - len(given.defaults))
    pairs = zip(given.args + given.kwonlyargs, missing + given.defaults + given.kw_defaults, strict=True)  # fmt: skip
    defaults = {name.arg: default and ast.unparse(default) for name, default in pairs}
    defaults |= {stars: "" for stars, rest in (("*", given.vararg), ("**", given.kwarg)) if rest}
    return [name.arg for name in given.args], defaults


def members(name, instance):
    """A signature for each public method, and one line for all the public attributes."""
    inherited = dir(Exception) if isinstance(instance, Exception) else []
    found = {name: []}
    for member in dir(instance):
        if not member.startswith("_") and member not in inherited:
            if inspect.isroutine(value := getattr(instance, member)):
                found[f"{name}.{member}"] = [signature(value)]
            else:
                found[name].append(member)
    return found


def functions(modules):
    return {
        f"{module}.{name}": [signature(getattr(import_module(module), name))]
        for module, names in modules.items()
        for name in names
    }


def instances():
    """One of each public class, and of each record that they return."""
    vehicle = Vehicle.load("bluerov2_heavy")
    pilot, allocator = Autopilot(vehicle), pid_thrust.Allocator(vehicle)
    with pytest.raises(ConfigError) as refused:
        vehicle.overlaid({"body.mass": -1.0})
    return {
        "Allocator": allocator,
        "Allocator.allocate()": allocator.allocate([1.0] * 6),
        "AnglePID": pid_thrust.AnglePID(1.0),
        "AttitudePID": pid_thrust.AttitudePID(1.0),
        "Autopilot": pilot,
        "Autopilot.arm()": pilot.arm(),
        "Autopilot.progress": pilot.progress,
        "Autopilot.source()": pilot.source("pilot"),
        "Autopilot.step()": pilot.step(0.0, State()),
        "ConfigError": refused.value,
        "ConfigError.faults[]": refused.value.faults[0],
        "Goal": pid_thrust.Goal(),
        "MatrixAllocator": pid_thrust.MatrixAllocator([[1.0, 1.0]], low=-1.0, high=1.0),
        "OnOff": pid_thrust.OnOff(),
        "PID": pid_thrust.PID(1.0),
        "PID.terms": pid_thrust.PID(1.0).terms,
        "Plant": Plant(vehicle),
        "State": State(),
        "VectorPID": pid_thrust.VectorPID(1.0),
        "Vehicle": vehicle,
    }


def test_every_name_argument_and_default_is_kept(assert_kept):
    today = {"__all__": pid_thrust.__all__} | functions(IMPORTED)
    for name in pid_thrust.__all__:
        value = getattr(pid_thrust, name)
        if name not in MADE_BY_THE_PACKAGE:
            today[f"pid_thrust.{name}"] = [signature(value)]
    for name, instance in instances().items():
        today |= members(name, instance)
    assert_kept("python", today, same_calls_work)


@pytest.mark.parametrize(
    ("today", "works"),
    [
        ("(a, b=1, d=3, *, e=4, c=2)", True),
        ("(a=0, b=1, c=2)", True),
        ("(a, *, b=1, c=2)", False),
        ("(a, d=3, b=1, *, c=2)", False),
        ("(x, b=1, *, c=2)", False),
        ("(a, b=5, *, c=2)", False),
        ("(a, b=1, *, c)", False),
        ("(a, b=1, *, c=2, d)", False),
        ("(a, b=1)", False),
    ],
)
def test_a_signature_may_only_gain_optional_arguments(today, works):
    assert same_calls_work("(a, b=1, *, c=2)", today) == works


def test_the_examples_message_helpers_are_kept(assert_kept):
    pytest.importorskip("rclpy")
    assert_kept("python_with_ros", functions(IMPORTED_WITH_ROS), same_calls_work)
    from geometry_msgs.msg import Quaternion

    from pid_thrust.ros.messages import fill, stamp_of, xyz, xyzw

    fill(message := Quaternion(), [1, 2, 3, 4])
    assert (xyz(message), xyzw(message)) == ((1.0, 2.0, 3.0), (1.0, 2.0, 3.0, 4.0))
    assert attrgetter("sec", "nanosec")(stamp_of(2_000_000_005)) == (2, 5)


def test_the_examples_geometry_takes_plain_numbers():
    from pid_thrust.geometry import wrap, yaw_of

    assert wrap(1.5 * pi) == approx(-pi / 2)
    assert yaw_of((0.0, 0.0, 0.5**0.5, 0.5**0.5)) == approx(pi / 2)


def test_a_pids_gains_can_be_assigned():
    pid = pid_thrust.PID(1.0)
    pid.kp, pid.ki, pid.kd = 2.0, 0.0, 0.0
    assert pid.update(0.01, 0.0, 1.0) == approx(2.0)


def test_a_vehicles_sections_are_its_attributes():
    vehicle = Vehicle.load("bluerov2_heavy", "ros2_control")
    assert attrgetter("body.mass", "output.thrust.message")(vehicle) == (13.5, "float64_array")
    assert vehicle.thrusters[0].name == vehicle.thruster_names[0]


def test_a_mode_has_its_released_members():
    assert (tuple(Mode.obeys), Mode.needs_odometry) == ((), True)
    assert all(callable(getattr(Mode, name)) for name in ("enter", "exit", "update"))


class Rise(Mode):
    """Keeps what it is given, as it was during the call."""

    name, obeys = "rise", ("goal", "twist", "wrench", "sticks", "land")

    def __init__(self):
        self.calls = []

    def enter(self, helm):
        self.calls.append("enter")

    def exit(self, helm):
        self.calls.append("exit")

    def update(self, helm):
        self.calls.append("update")
        fields = ("position", "orientation", "rotation_world_body", "velocity_body", "rate_body")
        self.motion = attrgetter(*fields)(helm.motion)
        self.dt, self.sticks, self.hover = helm.dt, helm.sticks, helm.hover
        self.trim, self.to_goal = helm.trim(), helm.follow_orders()
        return helm.trim(lift=helm.hover + 10.0)


@pytest.fixture(scope="module")
def risen():
    """A `Rise` that has flown for two seconds, and the last command."""
    pilot, mode = Autopilot(Vehicle.load("bluerov2_heavy")), Rise()
    pilot.add_mode(mode)
    pilot.arm()
    for i in range(200):  # A second of it lets the change of mode ease in.
        if i == 1:
            assert pilot.set_mode("rise").accepted
            assert pilot.set_target(position=[5.0, 2.0, -3.0]).accepted
        if i == 199:
            mode.before_sticks = mode.to_goal
            assert pilot.set_sticks([0.5, 0, 0, 0, 0, 0]).accepted
        state = State([1.0, 2.0, -3.0 + i * 1e-9], [0, 0, 0, 1], [0.01, 0, 0], [0, 0, 0.02])
        command = pilot.step(i / 100, state)
    assert pilot.mode == "rise"
    pilot.disarm()
    return mode, command


def test_a_users_mode_is_given_what_the_manual_says(risen):
    mode, command = risen
    assert mode.calls == ["enter", *["update"] * 199, "exit"]
    identity = (1, 0, 0, 0, 1, 0, 0, 0, 1)
    expected = [(1, 2, -3), (0, 0, 0, 1), identity, (0.01, 0, 0), (0, 0, 0.02)]
    assert list(mode.motion) == [approx(value, abs=1e-6) for value in expected]
    assert (mode.dt, mode.sticks) == (approx(0.01), (0.5, 0, 0, 0, 0, 0))
    assert mode.trim[:3] == approx((0, 0, mode.hover)) and len(mode.trim) == 6
    assert mode.before_sticks[0] > 1.0 and len(mode.before_sticks) == 6
    assert command.requested[:3] == approx([0, 0, mode.hover + 10.0], abs=0.01)


def test_a_users_mode_is_given_plain_tuples(risen):
    """A mode may join two with `+`, which on a vector type would silently add them."""
    mode, _ = risen
    given = [*mode.motion, mode.sticks, mode.trim, mode.to_goal]
    assert [type(value) for value in given] == [tuple] * 8


def test_a_users_mode_that_returns_none_gives_no_thrust():
    class Drift(Mode):
        name = "drift"

        def update(self, helm):
            return None

    pilot = Autopilot(Vehicle.load("bluerov2_heavy"))
    pilot.add_mode(Drift())
    pilot.arm()
    assert pilot.step(0.0, State()).forces.any()
    pilot.set_mode("drift")
    assert not pilot.step(0.01, State([0, 0, 1e-9])).forces.any() and pilot.mode == "drift"


def test_the_mechanisms_that_the_manual_names_are_kept():
    from pid_thrust.mechanisms.hopper import Controls
    from pid_thrust.mechanisms.operator import Mimic

    assert same_calls_work("(forward=0.0, left=0.0, turn=0.0, jump=False)", signature(Controls))
    assert same_calls_work("(options, hands, heading=0.0)", signature(Mimic))
    assert same_calls_work("(self, dt, head, hands, heading)", signature(Mimic.update))
