"""Ready conditions for the plant. They are typical of small vehicles, and measure no product."""

from collections.abc import Mapping
from typing import Any

_WORN_THRUSTERS = {"gain": 0.8, "spread": 0.08, "time_constant": 0.15, "deadband": 0.4}

PRESETS: Mapping[str, Mapping[str, Any]] = {
    "pool": {
        "added_mass_error": 0.25,
        "drag_error": 0.25,
        "thrusters": _WORN_THRUSTERS,
        "dvl": {"rate": 6.0, "noise": 0.01},
        "position_noise": 0.002,
        "attitude_noise": 0.002,
        "rate_noise": 0.01,
    },
    "sea": {
        "added_mass_error": 0.25,
        "drag_error": 0.25,
        "thrusters": {"gain": 0.9, "spread": 0.05, "pitch_speed": 6.0},
        "current": (0.12, 0.16, 0.0),
        "gusts": {"speed": 0.03, "time_constant": 10.0},
        "waves": {"height": 0.5, "period": 8.0, "direction": 0.8, "spectrum": "jonswap"},
        "dvl": {"rate": 6.0, "noise": 0.01, "dropouts": 0.05},
        "depth": {"rate": 20.0, "noise": 0.005},
        "gps": {"rate": 5.0, "noise": 0.05, "wander": 0.1},
        "imu": {"velocity_drift": 0.01, "heading_drift": 0.0005},
        "attitude_noise": 0.002,
        "rate_noise": 0.002,
        "link": {"jitter": 0.003, "loss": 0.01},
    },
    "outdoors": {
        "model_error": 0.1,
        "thrusters": {"spread": 0.05, "pitch_speed": 25.0, "rotor_drag": 0.03},
        "current": (3.0, 4.0, 0.0),
        "gusts": {"speed": 1.0, "time_constant": 2.0},
        "depth": {"rate": 25.0, "noise": 0.1},
        "gps": {"rate": 5.0, "noise": 0.1, "wander": 0.3},
        "imu": {"velocity_drift": 0.02},
        "attitude_noise": 0.002,
        "rate_noise": 0.01,
        "link": {"jitter": 0.002, "loss": 0.01},
    },
    "motion_capture": {
        "model_error": 0.05,
        "thrusters": {"spread": 0.03},
        "twist": False,
        "position_noise": 0.0003,
        "attitude_noise": 0.002,
        "link": {"jitter": 0.002, "loss": 0.02, "burst": 3.0},
    },
}
"""By name, keys of the section `plant`."""
