"""The allocator as a stage: a demand in, a command and the next step's feedback out."""

import numpy as np
from pytest import approx

from pid_thrust.allocation.thrust import ThrustAllocation
from pid_thrust.builder import ModelBuilder, allocator_for
from pid_thrust.records import Demand, Diagnosis, Forces
from support.stages import seen
from support.vehicles import boat

BOAT = boat()


def allocate(demand, model=None):
    stage = ThrustAllocation(ModelBuilder(BOAT).model, allocator_for(BOAT))
    if model:
        stage.configure(model)
    return stage.update(demand, Diagnosis(), seen())


def test_20_n_more_than_a_20_kg_boat_has_is_a_shortfall_of_1_m_s2():
    command, feedback = allocate(Demand((100.0, 0, 0, 0, 0, 0), closed_loop=True))
    assert command.forces == approx([40, 40]) and feedback.shortfall[0] == approx(
        (1, 0, 0), abs=1e-5
    )


def test_the_pids_hear_of_no_shortfall_that_they_did_not_ask_for():
    assert allocate(Demand((100.0, 0, 0, 0, 0, 0)))[1].shortfall is None


def test_single_forces_pass_the_solver_by():
    command, feedback = allocate(Demand(forces=Forces(np.array([4.0, 0.0]))))
    assert command.forces.tolist() == [4, 0] and feedback.achieved == approx([4, 0, 0, 0, 0, -2])


def test_a_new_model_brings_its_health():
    (builder := ModelBuilder(BOAT)).set_health("t0", 0.5)
    assert allocate(Demand((20.0, 0, 0, 0, 0, 0)), builder.model)[0].forces == approx(
        [20, 10], rel=1e-4
    )
