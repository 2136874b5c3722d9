"""Nothing beside the control path kills it or fights it, and a stop is never missed."""

import time

import pytest
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from nav_msgs.msg import Odometry
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import Joy
from std_msgs.msg import Bool, Float64MultiArray
from std_srvs.srv import Trigger

from pid_thrust.ros import side_jobs
from pid_thrust.ros.side_jobs import SideJob
from pid_thrust.ros.worker import Worker
from support.cases import sweep
from support.ros import odometry

pytestmark = pytest.mark.slow

ROV = {"vehicle": "bluerov2_heavy"}


def latching(bench, *values, reliability=ReliabilityPolicy.RELIABLE):
    qos = QoSProfile(depth=5, durability=DurabilityPolicy.TRANSIENT_LOCAL, reliability=reliability)
    publisher = bench.create_publisher(Bool, "estop", qos)
    for value in values:
        publisher.publish(Bool(data=value))
    return publisher


def reports(bench):
    """A list that fills with the level and the message of each report in the namespace."""
    said = []

    def keep(array):
        if (status := array.status[0]).hardware_id == bench.get_namespace():
            said.append((status.level, status.message))

    bench.create_subscription(DiagnosticArray, "/diagnostics", keep, QoSProfile(depth=100))
    return said


def heard(said, level, *words):
    return any(own == level and all(word in text for word in words) for own, text in said)


def flying(bench, **options):
    """An armed controller whose thrust, against the ROV's weight, is never zero."""
    process, forces = bench.start("controller", **ROV, **options), bench.forces()
    bench.stream("odom", odometry(), period=0.02, alive=True)
    bench.arm()
    bench.until(lambda: forces and any(forces[-1]))
    forces.clear()
    return process, forces


@pytest.mark.parametrize(
    "histories", sweep([[[True]]], [[[False, True]], [[True], [False]]]), ids=str
)
def test_a_stop_latched_before_the_start_refuses_the_very_first_arm(bench, histories):
    switch, *_ = (latching(bench, *values) for values in histories)
    bench.stream("odom", odometry(), period=0.02)
    bench.start("controller", **ROV)
    while "engaged" not in (answer := bench.set_armed(True)).message:
        assert not answer.success and "kill switch" in answer.message
    switch.publish(Bool(data=False))
    bench.arm()


@pytest.mark.exhaustive
@pytest.mark.parametrize("history", [[], [True, False]])
def test_a_latching_switch_that_is_not_engaged_lets_it_arm_and_stops_it_later(bench, history):
    switch = latching(bench, *history)
    _, forces = flying(bench)
    switch.publish(Bool(data=True))
    bench.until(lambda: forces and not any(forces[-1]))


@pytest.mark.exhaustive
def test_a_best_effort_latch_is_warned_of_and_its_next_stop_counts(bench):
    switch = latching(bench, False, reliability=ReliabilityPolicy.BEST_EFFORT)
    _, forces = flying(bench)
    bench.until(lambda: "latches estop best-effort" in bench.log)
    switch.publish(Bool(data=True))
    bench.until(lambda: forces and not any(forces[-1]))


@pytest.mark.parametrize("second", sweep(["controller"], ["allocator"]))
def test_a_second_node_is_silent_and_reported_by_both_until_one_goes(bench, second):
    (first, forces), said = flying(bench), reports(bench)
    armed, own_log = bench.record(Bool, "armed"), bench.folder / "second.log"
    bench.start(second, log=own_log.name, **ROV, **{"odometry.rate": 50})
    for role in ("is silent", "is in command"):
        bench.until(lambda role=role: heard(said, DiagnosticStatus.ERROR, "a second", role))
    assert all("[ERROR]" in log for log in (bench.log, own_log.read_text()))
    assert bench.set_armed(True).success
    forces.clear()  # DDS may have been slow to connect the two.
    armed.clear()
    bench.until(lambda: len(forces) > 50)
    assert all(map(any, forces)) and all(message.data for message in armed)
    first.kill()
    bench.until(lambda: said[-1][0] == DiagnosticStatus.OK and not any(forces[-1]))


@pytest.mark.exhaustive
def test_a_second_controller_that_ends_sends_no_last_zero_and_a_guard_is_no_rival(bench):
    (_, forces), said = flying(bench), reports(bench)
    bench.start("guard", **ROV)
    second = bench.start("controller", **ROV)
    for role in ("is silent", "is in command"):
        bench.until(lambda role=role: heard(said, DiagnosticStatus.ERROR, role))
    forces.clear()  # DDS may have been slow to connect the two.
    second.terminate()
    bench.until(lambda: "its rivals have gone" in bench.log and second.poll() == 0)
    assert all(map(any, forces)) and "guard" not in bench.log


def test_other_publishers_of_odometry_or_thrust_are_errors_until_they_go(bench):
    flying(bench)
    said = reports(bench)
    kinds = {"odom": Odometry, "thrusters/forces": Float64MultiArray}
    rivals = [bench.create_publisher(kind, topic, 1) for topic, kind in kinds.items()]
    words = "a second odometry source", "a second node publishes thrusters/forces"
    bench.until(lambda: heard(said, DiagnosticStatus.ERROR, *words))
    assert all(word in bench.log for word in words)
    for rival in rivals:
        bench.destroy_publisher(rival)
    bench.until(lambda: said[-1] == (DiagnosticStatus.OK, "autonomous"))


@pytest.mark.parametrize("folder", sweep(["~logs"], ["/dev/null/logs", "/proc"]))
def test_it_flies_on_and_says_so_when_it_cannot_record_or_save(bench, folder):
    said = reports(bench)
    process, forces = flying(bench, **{"tuning.record": True, "tuning.folder": f"'{folder}'"})
    bench.until(lambda: heard(said, DiagnosticStatus.WARN, "autonomous; cannot record", folder))
    assert bench.set("controller", "gains.rate.yaw.kp", 4).successful
    saved = bench.call(Trigger, "save_gains", Trigger.Request())
    assert not saved.success and "cannot save the gains" in saved.message
    assert process.poll() is None and all(map(any, forces)) and "cannot record" in bench.log


@pytest.mark.exhaustive
def test_a_flight_log_outlasts_its_deletion_and_a_crash(bench):
    process, _ = flying(bench, **{"tuning.record": True, "tuning.folder": bench.folder})
    logs = lambda: [p for p in bench.folder.glob("*.csv") if p.stat().st_size > 20_000]  # noqa: E731
    bench.until(logs)
    logs()[0].unlink()
    bench.until(logs)
    process.kill()
    process.wait()
    header, *rows = logs()[0].read_text().splitlines()
    assert header.startswith("t,x,y,z") and {row.count(",") for row in rows} == {header.count(",")}


def test_whatever_a_worker_raises_is_a_failure_until_the_job_works_again(bench, monkeypatch):
    bench.write("nodes.log", "")
    warnings = []
    with Worker(bench, job := SideJob("divide", warnings.append)) as worker:
        worker.run(divmod, 1, 0)
        bench.until(lambda: warnings)
        assert warnings == [job.failure] and "cannot divide: unexpected ZeroDiv" in job.failure
        monkeypatch.setattr(side_jobs, "_SHOWN_FOR", 0.0)
        time.sleep(0.001)
        assert job.failure
        worker.run(divmod, 1, 1)
        bench.until(lambda: not job.failure)


def test_a_release_is_repeated_and_a_message_that_cannot_be_read_is_one(bench):
    bench.start("teleop")
    sticks = bench.record(Joy, "pilot/sticks")
    joy = Joy(axes=[0, 0, 0, 0, 1, 1, 0, 0], buttons=[0] * 15)
    bench.stream("joy", joy, period=0.05)
    bench.until(lambda: "over Bluetooth" in bench.log)
    for values, index, value in ((joy.buttons, 6, 0), (joy.axes, 1, float("nan"))):
        joy.buttons[6] = 1
        bench.until(lambda: sticks and list(sticks[-1].axes) == [0] * 6)
        values[index] = value
        bench.until(lambda: len(sticks) > 3 and not any(message.axes for message in sticks[-3:]))
