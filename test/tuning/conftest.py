import json

import pytest

from pid_thrust.cli.main import main


@pytest.fixture
def cli(capsys):
    def run(*words, status=0):
        assert main([*map(str, words), "--json"]) == status
        return json.loads(capsys.readouterr().out)

    return run
