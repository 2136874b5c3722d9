"""The simplest controller there is."""

from pid_thrust.signals import as_number


class OnOff:
    """Turns on below the target, and off again once `hysteresis` above it."""

    def __init__(self, hysteresis: float = 0.0, *, on: float = 1.0, off: float = 0.0) -> None:
        if as_number("hysteresis", hysteresis) < 0.0:
            raise ValueError(f"hysteresis is {hysteresis}; give a number at least 0")
        self._hysteresis = hysteresis
        self._on, self._off = as_number("on", on), as_number("off", off)
        self.is_on = False

    def update(self, dt: float, measured: float, target: float) -> float:
        """`dt` is unused, and there so that this can stand in for a PID."""
        error = as_number("target", target) - as_number("measured", measured)
        if error > 0.0:
            self.is_on = True
        elif error <= -self._hysteresis:
            self.is_on = False
        return self._on if self.is_on else self._off

    def reset(self) -> None:
        self.is_on = False
