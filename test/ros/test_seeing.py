import time
from pathlib import Path

import pytest
from geometry_msgs.msg import Vector3Stamped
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
        bench.record(Vector3Stamped, f"loops/{name}") for name in ("position/target", "velocity/i")
    ]
    markers = bench.record(MarkerArray, "markers")
    bench.arm()
    bench.send("target/pose", pose([0.5, 0, 0]))
    bench.until(
        lambda: all(signals) and xyz(signals[0][-1].vector) == approx((0.5, 0, 0), abs=1e-3)
    )
    bench.until(lambda: signals[1][-1].vector.z == approx(0.5 * 0.981 / 32.19, rel=0.1))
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
