"""Bytes become the characters that were typed."""

import pytest

from pid_thrust import Vehicle
from pid_thrust.config.text import read_text
from support.vehicles import BOAT_FILE

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
SHORT_FILES = [
    "PWM (µs);Thrust (N)\n1100;-4\n1900;5\n",
    "guidance.max_tilt: 0.5  # 30°\n",
    "body.mass: 3  # mesuré\n",
    "body.mass: 3  # a “spare” battery, 20 €\n",
]


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("text", SHORT_FILES)
@pytest.mark.parametrize("padding", ["", "\n"])  # An even number of bytes could be UTF-16.
def test_a_short_file_keeps_its_few_special_characters(tmp_path, text, encoding, padding):
    (tmp_path / "file").write_bytes((text + padding).encode(encoding))
    assert read_text(tmp_path / "file")[0] == text + padding


@pytest.mark.parametrize("encoding", ["shift_jis", "gbk"])
def test_a_comment_in_another_code_page_does_not_stop_a_file_loading(tmp_path, encoding):
    (tmp_path / "boat.yaml").write_bytes(f"# 推力\n{BOAT_FILE}".encode(encoding))
    assert Vehicle.load(tmp_path / "boat.yaml").body.mass == 20


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_the_note_names_the_encoding(tmp_path, encoding):
    (tmp_path / "boat.yaml").write_bytes(f"# 45°\n{BOAT_FILE}".encode(encoding))
    (note,) = Vehicle.load(tmp_path / "boat.yaml").notes
    assert f"text saved as {encoding}; save it as UTF-8" in note
