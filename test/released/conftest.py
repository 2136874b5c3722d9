"""The promises of the first release: what it offered keeps working, and what it wrote still opens.

v1/ was made by running that release, and is never edited: a failure here means that a user's
program breaks. The tests use only the public surface, and anything may be added to it.
"""

import json
from pathlib import Path

import pytest

from pid_thrust.cli.main import main

V1 = Path(__file__).with_name("v1")


@pytest.fixture
def files():
    """The folder of the files that the release wrote or read."""
    return V1 / "files"


@pytest.fixture
def assert_kept():
    """Check today's `{subject: facts}` against a snapshot, whose lines are `subject | fact | ...`.

    `keeps(released, today)` says whether one fact of today honours a released one.
    """

    def check(snapshot, today, keeps=str.__eq__):
        broken = []
        for line in (V1 / f"{snapshot}.txt").read_text("utf-8").splitlines():
            subject, *facts = line.split(" | ")
            if subject not in today:
                broken.append(f"{subject} is gone")
            elif lost := [f for f in facts if not any(keeps(f, now) for now in today[subject])]:
                broken.append(f"{subject} had {lost}, and now has {list(today[subject])}")
        assert not broken, "\n".join(broken)

    return check


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run a command that must succeed, in an empty folder. Returns its JSON."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        status, printed = main([*map(str, words), "--json"]), capsys.readouterr()
        assert status == 0, printed.out + printed.err
        return json.loads(printed.out)

    return run
