"""Where an Xbox pad's controls are in a `joy` message. That depends on how it is connected.

The indices are those of SDL's controller database for Linux, followed by the two axes that
`joy_node` makes of the D-pad. A message does not name its pad, so the layout is told from the
number of buttons and from which axes are triggers. A released trigger reads +1, but 0 until it has
first been touched. The database's entries are 030000005e040000ea02000001030000 for USB, and
050000005e040000130b000009050000 for Bluetooth.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

from pid_thrust.piloting.options import Buttons, TeleopOptions

AT_REST = 0.1
"""The share of its travel by which a worn stick or trigger may miss its place of rest."""
_AXIS_COUNT = 8


@dataclass(frozen=True)
class Layout:
    name: str
    button_counts: tuple[int, ...]
    triggers: tuple[int, int]
    axes: tuple[int, ...]
    buttons: Buttons

    def is_shown_by(self, axes: Sequence[float], alone: bool) -> bool:
        """Where a pad has its right stick, another has a trigger. `alone` says that no other known
        layout has as many buttons, and then half the evidence will do."""
        _, _, up, _, _, yaw = self.axes
        centred = all(abs(axes[i]) <= AT_REST for i in (up, yaw))
        released = all(axes[i] >= 1.0 - AT_REST for i in self.triggers)
        return (centred or released) if alone else (centred and released)

    def applied_to(self, options: TeleopOptions) -> TeleopOptions:
        """A button that the user has moved stays there, and no other shares its place."""
        usual, own = asdict(Buttons()), asdict(self.buttons)
        moved = {name: i for name, i in asdict(options.buttons).items() if i != usual[name]}
        displaced = {name: -1 for name, i in own.items() if i in moved.values()}
        kept = {"dead_man": own["dead_man"], "stop": own["stop"]}
        return replace(options, axes=self.axes, buttons=Buttons(**own | displaced | kept | moved))


# Share makes a twelfth button. Paddles, or a 360 receiver's D-pad, make fifteen.
USB = Layout("an Xbox pad over USB", (11, 12, 15), (2, 5), TeleopOptions().axes, Buttons())
BLUETOOTH = Layout(
    "an Xbox pad over Bluetooth",
    (15, 16, 17),
    (4, 5),
    (1, 0, 3, 6, 7, 2),
    Buttons(dead_man=6, arm=11, disarm=10, assisted=3, autonomous=4, next=7),
)


def layouts_with(axis_count: int, button_count: int) -> list[Layout]:
    known = (USB, BLUETOOTH) if axis_count == _AXIS_COUNT else ()
    return [layout for layout in known if button_count in layout.button_counts]
