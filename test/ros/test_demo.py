import json
import os
import subprocess
import sys

import pytest


@pytest.mark.slow
def test_the_demo_flies_over_ros_and_leaves_no_process_behind(tmp_path):
    command = [sys.executable, "-m", "pid_thrust", "demo", "--json"]
    with subprocess.Popen(
        command, cwd=tmp_path, stdout=subprocess.PIPE, start_new_session=True
    ) as demo:
        figures = json.loads(demo.communicate(timeout=180)[0])
    assert demo.returncode == 0 and figures["ros"] and figures["reached"]
    assert max(leg["overshoot"] for leg in figures["legs"]) < 0.05
    assert (tmp_path / "pid_thrust_demo.png").exists()
    with pytest.raises(ProcessLookupError):
        os.killpg(demo.pid, 0)
