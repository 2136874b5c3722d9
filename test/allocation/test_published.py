import numpy as np
import pytest
from pytest import approx
from scipy.spatial import ConvexHull

from pid_thrust import MatrixAllocator
from support.data import published
from support.oracles import least_l2


def test_paparazzis_hexarotor_example_gives_its_published_answer():
    case = published("allocation/hexarotor_wls_example.json")
    allocator = MatrixAllocator(
        case["B"], case["u_min"], case["u_max"], weights=case["Wv"], preferred=case["u_preferred"]
    )
    assert allocator.allocate(case["v"]).forces == approx(case["published"]["u"], abs=0.01)


@pytest.mark.parametrize(
    ("name", "period"),
    [("admire", "sample_time"), ("f18", "sample_time"), ("f18", "sample_time_fast")],
)
def test_aircraft_sequences_keep_their_limits_and_come_as_close_as_clarabel(name, period):
    case = published(f"allocation/{name}.json")
    effect, dt, last, missed = np.array(case["B"]), case[period], 0.0, 0
    allocator = MatrixAllocator(
        effect, case["u_min"], case["u_max"], slew_rate=[case["rate_min"], case["rate_max"]]
    )
    for command in np.array(case["commands"]):
        low = np.maximum(case["u_min"], last + dt * np.array(case["rate_min"]))
        high = np.minimum(case["u_max"], last + dt * np.array(case["rate_max"]))
        last = allocator.allocate(command, dt).forces
        assert (low <= last).all() and (last <= high).all()
        error = np.linalg.norm(effect @ last - command)
        assert error == approx(least_l2(effect, low, high, command), 1e-3, 1e-6)
        missed += error > 1e-3
    assert missed


def test_on_the_harv_the_pseudo_inverse_reaches_13_7_percent_of_the_volume_and_we_reach_all():
    case, random = published("allocation/harv.json"), np.random.default_rng(0)
    effect, low, high = np.array(case["B"]), np.array(case["u_min"]), np.array(case["u_max"])
    corners = np.where((np.arange(1024)[:, None] >> np.arange(10)) & 1, low, high) @ effect.T
    faces = ConvexHull(corners).equations
    points = random.uniform(corners.min(axis=0), corners.max(axis=0), (60_000, 3))
    points = points[(points @ faces[:, :3].T + faces[:, 3] <= 0).all(axis=1)]
    inverted = points @ np.linalg.pinv(effect).T
    share = ((low <= inverted) & (inverted <= high)).all(axis=1).mean()
    assert share == approx(case["published"]["pseudoinverse_volume_ratio"], abs=0.006)
    allocator = MatrixAllocator(effect, low, high)
    assert max(np.abs(allocator.allocate(point).shortfall).max() for point in points) < 1e-6
