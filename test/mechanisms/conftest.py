import json

import pytest

from pid_thrust.cli.main import main


@pytest.fixture
def demo(tmp_path, capsys):
    def run(name, *arguments, params=""):
        (file := tmp_path / "gains.yaml").write_text(params)
        plot = tmp_path / "plot.png"
        assert (
            main(["demo", name, "--json", "--plot", str(plot), "--params", str(file), *arguments])
            == 0
        )
        assert plot.stat().st_size > 10_000
        return json.loads(capsys.readouterr().out)

    return run
