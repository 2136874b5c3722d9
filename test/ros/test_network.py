import json
import os
import shutil
import subprocess
import sys

import pytest
from pytest import approx

from support import lossy_link


def new_namespace():
    """The words that run a command in a network namespace of its own, or a skip."""
    if not all(map(shutil.which, ("unshare", "nsenter", "ip"))) or not os.access(
        "/dev/net/tun", os.W_OK
    ):
        pytest.skip("network namespaces need unshare, nsenter, ip and /dev/net/tun")
    for words in (["unshare", "--net"], ["unshare", "--net", "--map-root-user"]):
        if subprocess.run([*words, "ip", "tuntap", "add", "tap0", "mode", "tap"], capture_output=True).returncode == 0:  # fmt: skip
            return words
    pytest.skip("this user may not make network namespaces")


@pytest.mark.exhaustive
def test_a_fleet_holds_station_through_packet_loss_and_recovers_from_a_partition():
    run = subprocess.run(
        [*new_namespace(), sys.executable, lossy_link.__file__], capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    seen = json.loads(run.stdout)
    assert seen["lost"] == approx(0.05, abs=0.02) and seen["held within"] < 0.05
    assert seen["apart"] == ["failsafe"] * 4 and seen["drifted"] > 0.1
    assert seen["together"] == ["autonomous"] * 4 and seen["back within"] < 0.05
