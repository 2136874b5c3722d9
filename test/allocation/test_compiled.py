import cvxpy as cp
import numpy as np
from pytest import approx

from pid_thrust.allocation.compiled import Program
from pid_thrust.allocation.solver import CompiledSolver


def test_any_parametric_qp_gives_what_cvxpy_gives():
    """Parameters in the cost, in matrices, summed in one entry, and in two bounds at once."""
    x, random = cp.Variable(4), np.random.default_rng(0)
    shapes = {"mix": (2, 4), "goal": (2,), "cap": (4,), "price": (4,)}
    mix, goal, cap, price = parameters = [cp.Parameter(shape) for shape in shapes.values()]
    weight = cp.Parameter(nonneg=True)
    problem = cp.Problem(
        cp.Minimize(cp.sum_squares(mix @ x - goal) + weight * cp.sum_squares(x) + 0.1 * price @ x),
        [x <= cap, 2 * x[0] <= 0.5, x >= -1, cp.sum(mix @ x) <= cp.sum(cap) + goal[0]],
    )
    solver = CompiledSolver(Program(problem, quick=[cap]), x)
    for _ in range(20):
        for parameter in (*parameters, weight):
            parameter.value = random.uniform(0.1, 1, parameter.shape) * (
                3 if parameter is goal else 1
            )
            solver.parameters[parameter][...] = parameter.value
        solver.stale = True
        problem.solve(cp.CLARABEL)
        assert solver.solve() == approx(x.value, abs=1e-4)


def test_an_infeasible_solve_says_so_and_does_not_spoil_the_next():
    x, total = cp.Variable(2), cp.Parameter()
    program = Program(
        cp.Problem(cp.Minimize(cp.sum_squares(x)), [cp.sum(x) == total, x <= 1]), [total]
    )
    solver = CompiledSolver(program, x)
    solver.parameters[total][...] = 3.0
    assert solver.solve() is None
    solver.parameters[total][...] = 1.0
    assert solver.solve() == approx([0.5, 0.5])
