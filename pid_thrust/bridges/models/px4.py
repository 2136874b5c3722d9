"""The rotor geometry in PX4's parameters, as QGroundControl saves them or an airframe sets them."""

import re
from pathlib import Path

from pid_thrust.bridges.models.body import span_of
from pid_thrust.bridges.models.draft import DENSITIES, Draft, Hints
from pid_thrust.config.hardware import Environment
from pid_thrust.config.kinds import Real, Refusal, shown
from pid_thrust.config.text import read_text
from pid_thrust.errors import ConfigError

_LINE = re.compile(
    r"""(?:\s*param\s+set(?:-default)?)?[\d\s,;."x+*]*
    (?P<name>CA_ROTOR\w+|CA_R_REV|CA_AIRFRAME|MPC_THR_HOVER)"?
    (?:\s*\[[\d,]+\])?(?:\ *[\t,;:=]\ *|\ +)"?(?P<value>[^\s;"\#]*)""",
    re.VERBOSE,
)
_DEFAULTS = {"PX": 0, "PY": 0, "PZ": 0, "AX": 0, "AY": 0, "AZ": -1, "CT": 6.5, "KM": 0.05}
_UNDERWATER, _MOST_ROTORS = 7, 12


def read_px4(path: Path, hints: Hints) -> Draft:
    values, draft = _parameters(path), Draft()
    numbered = {int(m[1]) + 1 for name in values if (m := re.match(r"CA_ROTOR(\d+)_", name))}
    count = values.get("CA_ROTOR_COUNT", max(numbered, default=0))
    if not 1 <= count <= _MOST_ROTORS:
        problem = (
            f"has {count:g} rotors" if values else "is not XML, and has no CA_ROTOR parameters"
        )
        raise ConfigError.at(path, problem, "give SDF, URDF, xacro or PX4's parameters")
    for i in range(int(count)):
        px, py, pz, ax, ay, az, ct, km = (
            float(values.get(f"CA_ROTOR{i}_{key}", usual)) for key, usual in _DEFAULTS.items()
        )
        if values.get(f"CA_ROTOR{i}_TILT"):
            draft.doubts.append(f"rotor {i} tilts, which is left out; give it `steering`")
        low, high = hints.force or (-abs(ct), abs(ct))
        sign, reverses = -1.0 if ct < 0.0 else 1.0, int(values.get("CA_R_REV", 0)) >> i & 1
        # PX4's body is forward-right-down, and its moment is CT (p x axis - KM axis).
        keys = {"position": [px, -py, -pz], "direction": [sign * ax, -sign * ay, -sign * az]}
        limits = {"min_force": low * reverses, "max_force": high, "torque_per_force": -km}
        draft.add_thruster(f"rotor_{i}", keys | limits)
    draft.doubts.append(
        "PX4 only uses the ratios of positions and of KM; check that they are in metres"
    )
    if not hints.force:
        draft.doubts.append("CT is taken for each rotor's most force in N; give --force")
    _guess_body(values, hints, draft)
    return draft


def _guess_body(values: dict[str, float], hints: Hints, draft: Draft) -> None:
    medium = hints.medium or ("water" if values.get("CA_AIRFRAME") == _UNDERWATER else "air")
    hover, rotors = values.get("MPC_THR_HOVER", 0.5), draft.thrusters.values()
    mass = hints.mass or hover * sum(keys["max_force"] for keys in rotors) / Environment.gravity
    if not hints.mass:
        draft.doubts.append(
            f"it has no mass, so one that {hover:.0%} of its thrust lifts is assumed; give --mass"
        )
    draft.doubts.append("it has no inertia or lag, so body.size is taken from where its rotors are")
    draft.values |= {"body.mass": mass, "body.size": span_of(draft)}
    if medium == "water":
        draft.values["body.net_buoyancy"] = 0.0
        draft.doubts.append("it is taken to be neutrally buoyant")
    elif medium == "space":
        draft.values["environment.gravity"] = 0.0
    else:
        for keys in rotors:
            keys["time_constant"] = 0.04
    draft.values["environment.fluid_density"] = DENSITIES[medium]


def _parameters(path: Path) -> dict[str, float]:
    values = {}
    for number, line in enumerate(read_text(path)[0].split("\n"), 1):
        if found := _LINE.match(line):
            try:
                values[found["name"]] = Real().read(found["value"].rstrip(","))
            except Refusal as refusal:
                problem = f"{found['name']} is {shown(found['value'])}, {refusal.problem}"
                raise ConfigError.at(f"{path}:{number}", problem, refusal.remedy) from None
    return values
