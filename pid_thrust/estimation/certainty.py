"""Which axes an estimator still knows, going by its covariance."""

from collections.abc import Sequence

from pid_thrust.signals import ALL_KNOWN

_RECOVERED = 0.6
"""Of the limit's variance: an axis that was lost must do this well, so that it does not flicker."""


class Certainty:
    """Zero, -1 and NaN all mean that the covariance is not given, and the axis is believed."""

    def __init__(self) -> None:
        self._known: Sequence[bool] = ALL_KNOWN

    def known(self, variances: Sequence[float], most_deviation: float) -> Sequence[bool]:
        limit = most_deviation**2
        if self._known is ALL_KNOWN and sum(map(abs, variances)) <= limit:
            return ALL_KNOWN
        pairs = zip(variances, self._known, strict=True)
        known = [not variance > limit * (1.0 if was else _RECOVERED) for variance, was in pairs]
        self._known = ALL_KNOWN if all(known) else known
        return self._known
