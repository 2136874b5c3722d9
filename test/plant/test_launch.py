"""The plant's launch arguments. ROS's `launch` has no wheel, so a stand-in records the nodes."""

import runpy
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock, patch

import pytest

LAUNCH = Path(__file__).resolve().parents[2] / "launch"
MODULES = ["launch", "launch.actions", "launch_ros", "launch_ros.actions", "launch_ros.parameter_descriptions"]  # fmt: skip


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("sim", {"plant.preset": "sea", "plant.lockstep": True}),
        ("fleet", {"plant.preset": "sea"}),
        ("vehicle", {}),
    ],
)
def test_preset_and_lockstep_reach_both_nodes_of_a_simulation_and_no_real_vehicle(file, expected):
    launch = MagicMock()
    with patch.dict(sys.modules, dict.fromkeys(MODULES, launch)):
        runpy.run_path(str(LAUNCH / f"{file}.launch.py"))["generate_launch_description"]()
    arguments = launch.DeclareLaunchArgument.call_args_list
    given = {call.args[0]: call.kwargs.get("default_value") for call in arguments}
    given |= {"vehicle": "otter", "vehicles": "a=otter", "preset": "sea", "lockstep": "true"}
    launch.OpaqueFunction.call_args.kwargs["function"](SimpleNamespace(launch_configurations=given))
    nodes = [call.kwargs["parameters"][0] for call in launch.Node.call_args_list]
    assert [{k: v for k, v in n.items() if k.startswith("plant.")} for n in nodes] == [expected] * 2
