"""Wide sweeps, of which the default run takes a few cases."""

import pytest


def sweep(usual, exhaustive):
    """Values for one parameter. The second lot runs only with `-m exhaustive`."""
    return [*usual, *(pytest.param(case, marks=pytest.mark.exhaustive) for case in exhaustive)]


def rows(usual, exhaustive):
    """The same, for several parameters."""
    return [*usual, *(pytest.param(*row, marks=pytest.mark.exhaustive) for row in exhaustive)]
