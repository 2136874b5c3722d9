import time
from pathlib import Path

import pytest
from geometry_msgs.msg import Vector3Stamped, WrenchStamped
from nav_msgs.msg import Odometry
from pytest import approx
from std_msgs.msg import Float64, String
from std_srvs.srv import SetBool, Trigger
from visualization_msgs.msg import MarkerArray

from pid_thrust import Vehicle
from pid_thrust.ros.messages import xyz
from pid_thrust.tuning.csv_log import read_csv
from support.ros import pose
from support.vehicles import BOAT_FILE

pytestmark = pytest.mark.slow


def test_terms_markers_a_log_and_saved_gains(bench):
    options = {"vehicle": "bluerov2_heavy", "tuning.folder": bench.folder, "tuning.record": True}
    bench.start("plant", **options, **{"plant.model_error": 0.5})
    controller = bench.start("controller", **options)
    signals = [
        bench.record(Vector3Stamped, f"loops/{name}") for name in ("position/target", "velocity/p")
    ]
    pushes = bench.record(WrenchStamped, "estimate/disturbance")
    markers = bench.record(MarkerArray, "markers")
    bench.arm()
    bench.send("target/pose", pose([0.5, 0, 0]))
    bench.until(
        lambda: all(signals) and xyz(signals[0][-1].vector) == approx((0.5, 0, 0), abs=1e-3)
    )
    assert max(message.vector.x for message in signals[1]) > 0.0
    # Half as heavy again, it also has half as much again of its 0.981 N of net weight.
    bench.until(lambda: pushes and pushes[-1].wrench.force.z == approx(-0.5 * 0.981, rel=0.1))
    drawn = {marker.ns: marker.points for marker in markers[-1].markers}
    assert (len(drawn["thrusters"]), len(drawn["forces"]), xyz(drawn["target"][0])) == (
        8,
        16,
        (0.5, 0, 0),
    )
    assert bench.set("controller", "gains.rate.yaw.kp", 4).successful
    saved = bench.call(Trigger, "save_gains", Trigger.Request())
    heavy = Vehicle.load("bluerov2_heavy", saved.message)
    assert heavy.gains.rate.yaw.kp == 4
    controller.terminate()
    controller.wait()
    log = read_csv(next(bench.folder.glob("*_flight_*.csv")), heavy)
    assert log.flight.positions[-1, 0] == approx(0.5, abs=0.02) and log.flight.forces.max() > 5
    assert log.flight.extras["disturbance"][-1, 2] == approx(-0.5 * 0.981, abs=0.2)


def test_the_estimate_is_in_odometrys_conventions_and_about_the_frames_origin(bench):
    text = BOAT_FILE + "    odometry: {world: ned, body: frd}\n"
    text += (
        "    body.center_of_mass: [0.0, 0.1, 0.0]\n    body.linear_damping: [20, 0, 0, 0, 0, 0]\n"
    )
    options = {"vehicle": bench.write("boat.yaml", text)}
    bench.start(
        "plant", **options, **{"plant.position": [1.0, 2.0, 0.0], "plant.current": [0.2, 0.0, 0.0]}
    )
    bench.start("controller", **options)
    given, estimates = (bench.record(Odometry, topic) for topic in ("odom", "estimate/odom"))
    pushes = bench.record(WrenchStamped, "estimate/disturbance")
    bench.arm()

    # The current's 4 N act on the centre of mass, 0.1 m to port of the origin.
    bench.until(lambda: pushes and pushes[-1].wrench.force.x == approx(4.0, rel=0.02))
    bench.until(lambda: pushes[-1].wrench.torque.z == approx(-0.4, rel=0.05))
    bench.until(lambda: given and estimates)
    sample, estimate = given[-1], estimates[-1]
    assert (estimate.header.frame_id, estimate.child_frame_id) == (
        "odom_ned",
        sample.child_frame_id,
    )
    assert pushes[-1].header.frame_id == f"{sample.child_frame_id}_flu"
    assert xyz(estimate.pose.pose.position) == approx(xyz(sample.pose.pose.position), abs=0.05)
    assert estimate.pose.pose.position.x == approx(2.0, abs=0.1)
    assert all(0.0 < variance < 0.01 for variance in estimate.twist.covariance[::7])


@pytest.mark.exhaustive
def test_autotune_proposes_a_file_and_applies_nothing(bench):
    text = BOAT_FILE + "    odometry.rate: 50.0\n"
    options = {"vehicle": bench.write("boat.yaml", text), "tuning.folder": bench.folder}
    bench.start("plant", **options, **{"plant.model_error": 0.4})
    bench.start("controller", **options)
    bench.arm()
    bench.send("target/order", String(data="mode: autotune"))
    bench.until(
        lambda: "autotune proposes" in bench.log or "abort" in bench.log or "failed" in bench.log,
        timeout=120,
    )
    proposed = Vehicle.load(Path(bench.log.partition("proposes ")[2].partition(";")[0]))
    assert proposed.body.mass == approx(28, rel=0.1) and bench.get("controller", "body.mass") == 20


@pytest.mark.exhaustive
def test_the_pid_node_proposes_gains_from_a_relay(bench):
    bench.start("pid", relay_amplitude=1.0, relay_hysteresis=0.01)
    outputs, proposals = bench.record(Float64, "output"), bench.record(String, "autotune/proposal")
    measured, lags, last = Float64(), [0.0] * 3, [time.monotonic()]

    def plant():
        share = min((time.monotonic() - last[0]) / 0.4, 0.5)
        last[0], before = time.monotonic(), [outputs[-1].data if outputs else 0.0, *lags[:2]]
        lags[:] = [
            value + share * (toward - value) for value, toward in zip(lags, before, strict=True)
        ]
        measured.data = lags[2]

    bench.create_timer(0.005, plant)
    bench.stream("measured", measured)
    bench.send("target", Float64(data=0.0))
    bench.until(lambda: outputs)
    assert bench.call(SetBool, "autotune", SetBool.Request(data=True)).success
    bench.until(lambda: proposals)
    assert (
        float(proposals[0].data.split()[1]) == approx(8 / 2.2, rel=0.4)
        and bench.get("pid", "kp") == 0
    )
