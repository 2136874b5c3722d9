import numpy as np
import pytest
from pytest import approx

from pid_thrust.mechanisms.hopper import Controls
from pid_thrust.mechanisms.options import HopperOptions

pytest.importorskip("mujoco")
from pid_thrust.sim.rigs.hopper import Playground

JUMP, NOTHING = Controls(jump=True), Controls()


def play(*parts, start=(0, 0, 0), **options):
    """Each part is a duration, controls and perhaps a push. Returns the modes and the senses."""
    ground, modes, senses = Playground(HopperOptions(**options), [start]), [], []
    for duration, controls, *push in [(0.1, NOTHING), *parts]:
        for _ in range(round(100 * duration)):
            ground.step([controls], *push)
            senses.append(ground.senses(0))
            if (name := ground.hoppers[0].phase.name.lower()) not in modes[-1:]:
                modes.append(name)
    return modes, senses[10:]


@pytest.mark.parametrize(("held", "driven"), [(0.1, 0.1), (0.3, 0.3), (2.0, 0.3)])
def test_a_jump_holds_3_m_s_while_the_button_is_held_for_0_3_s_at_most(held, driven):
    modes, senses = play((held, JUMP), (2, NOTHING))
    assert modes == ["on_ground", "jump", "fall", "on_ground"]
    assert [s.velocity[2] for s in senses[4 : round(100 * driven)]] == approx(
        [3] * round(100 * driven - 4), abs=0.02
    )
    assert max(s.position[2] for s in senses) == approx(3 * driven + 9 / (2 * 9.81), abs=0.03)


def test_the_ground_sensor_ignores_its_own_body():
    assert not Playground(HopperOptions(), [(0, 0, 1)]).senses(0).grounded


def test_in_the_air_it_obeys_turn_and_ignores_move():
    _, senses = play((0.1, JUMP), (0.5, Controls(forward=1, turn=1)))
    assert senses[-1].yaw_rate == approx(3, abs=0.01) and senses[-1].position[:2] == approx(
        (0, 0), abs=1e-6
    )


@pytest.mark.parametrize(("air_jumps", "jumps"), [(0, 1), (1, 2)])
def test_one_more_jump_is_allowed_in_the_air_where_enabled(air_jumps, jumps):
    modes, _ = play(*[(0.1, JUMP), (0.1, NOTHING)] * 3, air_jumps=air_jumps)
    assert modes.count("jump") == jumps


def test_none_is_allowed_after_walking_off_a_ledge():
    modes, senses = play(
        (0.45, Controls(forward=1)), (0.1, JUMP), (1, NOTHING), start=(6.5, 0, 0.8), air_jumps=1
    )
    assert modes == ["on_ground", "fall", "on_ground"] and senses[-1].position[2] == approx(
        0, abs=0.01
    )


def test_a_push_is_not_cancelled_by_overwriting_velocity():
    _, senses = play((0.01, NOTHING, (0, 60 * 500, 0)), (2, NOTHING))
    assert senses[0].velocity[1] == approx(5)
    # It brakes at 15 m/s² down to 1.5 m/s, and from there with a time constant of 0.1 s.
    assert senses[-1].position[1] == approx((25 - 1.5**2) / 30 + 0.15, abs=0.05)
    _, senses = play((0.1, JUMP), (0.01, NOTHING, (0, 60 * 200, 0)), (0.4, NOTHING))
    assert np.array([s.velocity[1] for s in senses[11:]]) == approx(2)


def test_the_ai_takes_each_hopper_over_the_platform_to_its_goal(demo):
    figures = demo("hopper")
    first, second = figures["player, then AI"], figures["AI, then player"]
    assert max(first["nearest_to_goal"], second["nearest_to_goal"]) < 0.15
    assert (first["jumps"], second["jumps"]) == (4, 2) and first["highest"] > 2
