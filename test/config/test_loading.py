"""Files that must load, and what follows from what they leave out."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from pid_thrust import ConfigError, Vehicle
from pid_thrust.config.shipped import shipped_vehicles
from support.vehicles import BOAT_FILE, block

BARE = "".join(line[4:] for line in BOAT_FILE.splitlines(keepends=True)[2:])
WATER = {"environment": {"gravity": 10.0, "fluid_density": 1000.0}}


@pytest.fixture
def load(tmp_path):
    def load(*contents, **options):
        paths = [tmp_path / f"{i}.yaml" for i in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return Vehicle.load(*paths, **options)

    return load


def hull(**body):
    thruster = {"position": [0, 0, 0], "direction": [1, 0, 0], "min_force": 0, "max_force": 1}
    return {"body": body, "thrusters": {"names": ["a"], "a": thruster}}


@pytest.mark.parametrize("name", shipped_vehicles())
def test_shipped_vehicles_load_by_name_without_a_warning_and_credit_their_source(name):
    assert Vehicle.load(name).notes == ()
    assert "Source:" in shipped_vehicles()[name].read_text()


def test_values_arrive_as_written():
    vehicle = Vehicle.load("milliampere")
    assert vehicle.thruster_names == ["front", "rear"]
    assert vehicle.body.planar and vehicle.body.mass == 1800.0
    assert vehicle.thrusters[1].position == (-1.8, 0.0, 0.0)
    assert vehicle.thrusters[1].steering.max_rate == 0.6550221
    assert vehicle.thrusters[1].steering.wraps


SPELLINGS = {
    "integers": BOAT_FILE.replace(".0", ""),
    "exponents": BOAT_FILE.replace("20.0", "2e1").replace("0.5", "5E-1"),
    "mixed list": BOAT_FILE.replace("[1.0, 2.0, 3.0]", "[1, 2.0, +3.]"),
    "leading zero": BOAT_FILE.replace("20.0", "020"),
    "block list": BOAT_FILE.replace("[left, right]", "\n      - left\n      - right"),
    "long direction": BOAT_FILE.replace("[1.0, 0.0, 0.0]", "[7, 0, 0]"),
    "pasted minus": BOAT_FILE.replace("-40", "\N{MINUS SIGN}40"),
    "pasted spaces": BOAT_FILE.replace("  ", "\N{NO-BREAK SPACE} "),
    "tab after a colon": BOAT_FILE.replace("mass: ", "mass:\t"),
    "yes": BOAT_FILE.replace("true", "Yes"),
    "bom": BOAT_FILE.encode("utf-8-sig"),
    "crlf": BOAT_FILE.replace("\n", "\r\n"),
    "cr": BOAT_FILE.replace("\n", "\r"),
    "utf-16": BOAT_FILE.encode("utf-16"),
    "utf-16 without a mark": BOAT_FILE.encode("utf-16-be"),
    "windows-1252": ("# 45°\n" + BOAT_FILE).encode("cp1252"),
    "no wrapper": BARE,
    "node name": BOAT_FILE.replace("/**", "controller"),
    "any node name": BOAT_FILE.replace("/**", "/rov1/my_pilot"),
    "document marks": f"---\n{BOAT_FILE}...\n",
    "dotted key": BARE.replace("  mass: 20.0\n", "") + "body.mass: 20.0\n",
    "empty section": BARE + "gains:\n",
    "another package's node": BOAT_FILE + "ekf:\n  ros__parameters:\n    frequency: 30.0\n",
    "merge key": BOAT_FILE[: BOAT_FILE.index("      right:")].replace("left:", "left: &t")
    + "      right: {<<: *t, position: [0, -0.5, 0]}\n",
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_file_as_people_type_and_save_it_gives_the_same_vehicle(load, spelling):
    assert load(SPELLINGS[spelling]) == load(BOAT_FILE)


@pytest.mark.parametrize("name", ["no", "on", "n", "e1"])
def test_a_thruster_name_that_yaml_would_take_for_something_else_stays_text(load, name):
    assert load(BOAT_FILE.replace("left", name)).thruster_names == [name, "right"]


@pytest.mark.parametrize("spelling", ["mixed list", "merge key", "utf-16", "empty section"])
def test_what_ros_would_refuse_is_noted(load, spelling):
    notes = load(SPELLINGS[spelling]).notes
    assert notes and all("--params-file would refuse" in note for note in notes)


def test_a_value_with_colons_needs_no_quotes_inside_braces(load):
    vehicle = load(BOAT_FILE, "allocation: {terms: my.terms:smooth}")
    assert vehicle.allocation.terms == "my.terms:smooth"


def test_the_later_key_wins_and_the_rest_stays(load):
    vehicle = load(BOAT_FILE, "body: {mass: 30}\nguidance.effort: 0.5", "body.mass: 40")
    assert (vehicle.body.mass, vehicle.guidance.effort, vehicle.body.planar) == (40, 0.5, True)


def test_an_overlay_can_take_a_thruster_away(load):
    assert load(BOAT_FILE, "thrusters.names: [right]").thruster_names == ["right"]


def test_each_node_reads_its_own_section(load):
    text = BOAT_FILE + "".join(
        f"{node}:\n  ros__parameters:\n    body.mass: {mass}\n"
        for node, mass in [("plant", 25), ("/rov2/controller", 30)]
    )
    assert load(text, node="/rov1/plant").body.mass == 25
    assert load(text, node="/rov2/controller").body.mass == 30
    other = load(text, node="/rov1/controller")
    assert other.body.mass == 20
    assert "`/rov2/controller` is not /rov1/controller" in other.notes[0]


def test_an_overlay_for_the_plant_alone_does_not_reach_the_controller(load):
    overlay = "plant:\n  ros__parameters:\n    body.mass: 25\n"
    assert load(BOAT_FILE, overlay, node="/controller").body.mass == 20
    assert load(BOAT_FILE, overlay, node="/plant").body.mass == 25


def test_net_buoyancy_stands_in_for_volume():
    vehicle = Vehicle.load(hull(mass=10, size=[1, 1, 1], net_buoyancy=5), WATER)
    assert vehicle.body.volume == approx(0.0105)
    assert vehicle.overlaid({"body.volume": 0.02}).body.volume == 0.02
    assert Vehicle.load("bluerov2", {"body.net_buoyancy": 0}).body.volume == approx(10 / 998)


def test_a_body_that_states_its_buoyancy_is_in_water_unless_it_is_an_airship():
    rov = Vehicle.load(hull(mass=10, size=[0.4, 0.3, 0.25], net_buoyancy=1))
    blimp = Vehicle.load(hull(mass=2, size=[3, 1, 1], net_buoyancy=0))
    assert (rov.environment.fluid_density, blimp.environment.fluid_density) == (1000, 1.225)
    assert "environment.fluid_density" in rov.estimated


def test_size_gives_a_box_inertia_a_box_drag_and_a_sphere_half_its_displacement():
    box = Vehicle.load(hull(mass=12, size=[1, 2, 3], volume=0.012), WATER).body
    assert box.inertia == approx((13, 10, 5))
    assert box.quadratic_damping[:3] == approx((3000, 1500, 1000))
    ball = Vehicle.load(hull(mass=12, size=[1, 1, 1], volume=0.012), WATER).body
    assert ball.added_mass == approx((6, 6, 6, 0, 0, 0))


def test_added_mass_of_a_spheroid_is_lambs():
    """Hydrodynamics, article 115: at 2 to 1, k1 = 0.209, k2 = 0.702 and k' = 0.240."""
    added = Vehicle.load(hull(mass=1, size=[2, 1, 1], volume=0.001), WATER).body.added_mass
    displaced_inertia = (1 + 0.25) / 5
    assert added[:2] == approx((0.209, 0.702), abs=0.003)
    assert added[5] / displaced_inertia == approx(0.240, abs=0.003)


def test_size_replaces_nothing_that_is_given():
    vehicle = Vehicle.load("bluerov2", {"body.size": [1, 1, 1]})
    assert vehicle.body.inertia == (0.099, 0.178, 0.269)
    assert vehicle.estimated == ()


def test_the_odometry_timeout_grows_with_slow_odometry():
    assert block({"odometry.rate": 2}).odometry.timeout == 1.5


@given(
    st.integers(0, len(BOAT_FILE)),
    st.integers(0, 8),
    st.text("[]{}:,-&*!|>#'\"\t\n 0e.<?", max_size=6),
)
def test_a_damaged_file_loads_or_is_refused_but_never_crashes(tmp_path_factory, at, cut, typed):
    path = tmp_path_factory.mktemp("damaged") / "boat.yaml"
    path.write_text(BOAT_FILE[:at] + typed + BOAT_FILE[at + cut :])
    try:
        assert len(Vehicle.load(path).thrusters) == 2
    except ConfigError as error:
        assert all(fault.place.startswith(str(path)) and fault.remedy for fault in error.faults)
