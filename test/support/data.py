"""Published tables, which are kept beside the repository and not in it."""

import json
from pathlib import Path

import pytest

FOLDER = Path(__file__).resolve().parents[3] / "shared" / "data"


def published(name):
    if not (FOLDER / name).is_file():
        pytest.skip(f"the published table {name} is not in ../shared/data")
    return json.loads((FOLDER / name).read_text()) if name.endswith(".json") else FOLDER / name
