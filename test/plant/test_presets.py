"""Presets, and the rules of the section `plant`."""

import pytest

from pid_thrust import ConfigError, Plant, Vehicle
from pid_thrust.config.document import flattened
from pid_thrust.config.presets import PRESETS
from support.plants import trace

SUITED = {"pool": "bluerov2", "sea": "bluerov2", "outdoors": "x500", "motion_capture": "x500"}


@pytest.mark.parametrize("preset", PRESETS)
def test_a_preset_is_its_keys_written_out(preset):
    named = Vehicle.load(SUITED[preset], {"plant.preset": preset})
    written = Vehicle.load(SUITED[preset], flattened(PRESETS[preset], "plant."))
    assert named.values() == written.values() | {"plant.preset": preset}


@pytest.mark.parametrize("preset", PRESETS)
def test_a_preset_repeats_with_its_seed(preset):
    def messages(seed):
        plant = Plant(Vehicle.load(SUITED[preset], {"plant": {"preset": preset, "seed": seed}}))
        return trace(plant, 0.5, Plant.receive).tolist()

    assert messages(1) == messages(1) != messages(2)


def test_a_key_wins_over_the_preset_whichever_comes_first():
    keys, preset = {"plant.thrusters.gain": 0.5, "plant.dvl.rate": 0}, {"plant.preset": "pool"}
    for overlays in [(keys, preset), (preset, keys)]:
        plant = Vehicle.load("bluerov2", *overlays).plant
        assert (plant.thrusters.gain, plant.dvl.rate, plant.thrusters.deadband) == (0.5, 0, 0.4)


@pytest.mark.parametrize(
    ("vehicle", "keys", "said"),
    [
        ("x500", {"preset": "pol"}, "plant.preset is pol, not a choice; did you mean pool?"),
        ("x500", {"preset": "sea"}, "plant.preset is sea, but only a vehicle in water"),
        ("x500", {"surface": 0}, "plant.surface is 0, but only a vehicle in water"),
        ("bluerov2", {"dvl.noise": 0.01}, "no such sensor; give plant.dvl.rate"),
        ("bluerov2", {"dvl": {"rate": 5, "range": 9}}, "no bottom; give plant.floor"),
        ("bluerov2", {"thrusters.spread": 8}, "plant.thrusters.spread is 8, which would reverse"),
        ("bluerov2", {"link.loss": 5}, "plant.link.loss is 5, out of range"),
        ("bluerov2", {"tether.stiffness": 5}, "plant.tether.length is missing"),
        ("otter", {"waves": {"height": 1, "period": 2}}, "break at a height of 0.89 m"),
        ("otter", {"tether": {"length": 1, "stiffness": 1e9}}, "give at most 8e+07 N/m"),
        ("otter", {"legs": {"span": 1, "height": 1}}, "planar; remove plant.legs"),
    ],
)
def test_what_cannot_be_simulated_is_refused(vehicle, keys, said):
    with pytest.raises(ConfigError) as refused:
        Vehicle.load(vehicle, {"plant": keys})
    assert said in str(refused.value) and len(refused.value.faults) == 1
