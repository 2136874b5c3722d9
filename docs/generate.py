"""Rewrites the parts of the manual that are made from the code: `python docs/generate.py`."""

import re
from collections import defaultdict
from itertools import product
from pathlib import Path

from pid_thrust.commander.failsafes import FAILSAFES, Failsafe
from pid_thrust.commander.transitions import PILOTED, TRANSITIONS
from pid_thrust.config.vehicle import parameters
from pid_thrust.records import DISARMED
from pid_thrust.report.reference import reference_page

DOCS = Path(__file__).resolve().parent


def pages() -> dict[Path, str]:
    """What each generated page should hold."""
    safety = (DOCS / "safety.md").read_text("utf-8")
    for name, text in (("diagram", diagram()), ("failsafes", failsafe_table())):
        before, start, _, end, after = re.split(rf"(<!-- /?{name}\b.*-->\n)", safety)
        safety = before + start + text + end + after
    return {DOCS / "parameters.md": reference_page(), DOCS / "safety.md": safety}


def diagram() -> str:
    labels = defaultdict(list)
    for row in TRANSITIONS:
        for start, end in product(boxed(row.starts), boxed(row.ends)):
            if start != end or start == "piloted":
                labels[start, end].append(row.event.value)
    lines = ["state piloted {", *(f"    {mode}" for mode in PILOTED), "}", f"[*] --> {DISARMED}"]
    lines += [f"{start} --> {end}: {' / '.join(events)}" for (start, end), events in labels.items()]
    return "```mermaid\nstateDiagram-v2\n" + "".join(f"    {line}\n" for line in lines) + "```\n"


def boxed(modes: tuple[str, ...]) -> list[str]:
    """The modes, with the box `piloted` standing for all that it holds."""
    if set(modes) >= set(PILOTED):
        return ["piloted", *(mode for mode in modes if mode not in PILOTED)]
    return list(modes)


def failsafe_table() -> str:
    rows = [("`failsafe.`", "Trips on", "Default reaction", "Cleared by"), ("---",) * 4]
    for cause, failsafe in FAILSAFES.items():
        cleared = "; ".join(recovery.value for recovery in failsafe.recoveries)
        rows.append((f"`{cause}`", failsafe.trips_on, default_reaction(cause, failsafe), cleared))
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def default_reaction(cause: str, failsafe: Failsafe) -> str:
    if failsafe.defaults is None:
        return f"`{parameters([])[f'failsafe.{cause}'].default}`"
    flying, diving, other = failsafe.defaults
    dives = f"`{diving}` if it dives, " if diving != other else ""
    return f"`{flying}` if it flies, {dives}else `{other}`"


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text, "utf-8")
