"""Users' own modes, kept from ending the control loop."""

from collections.abc import Callable
from typing import Any

from pid_thrust.modes.alarms import SOURCE
from pid_thrust.modes.helm import AUTONOMOUS, Helm, Mode
from pid_thrust.signals import as_vector


class Guarded(Mode):
    """If the mode raises, or returns anything but six finite numbers, it is left for a failsafe."""

    def __init__(self, mode: Mode) -> None:
        self._mode, self.name, self.obeys = mode, mode.name, mode.obeys

    def enter(self, helm: Helm) -> None:
        self._try(self._mode.enter, helm)

    def exit(self, helm: Helm) -> None:
        self._try(self._mode.exit, helm)

    def update(self, helm: Helm) -> Any:
        return self._try(self._checked, helm)

    def _checked(self, helm: Helm) -> tuple[float, ...] | None:
        if (wrench := self._mode.update(helm)) is None:
            return None
        return as_vector("its force", wrench[:3]) + as_vector("its torque", wrench[3:])

    def _try(self, method: Callable[[Helm], Any], helm: Helm) -> Any:
        try:
            return method(helm)
        except Exception as error:
            helm.chosen = AUTONOMOUS if helm.chosen == self.name else helm.chosen
            helm.alarms.trip(SOURCE, f"the mode {self.name} failed: {error!r}")
            return helm.wrench
