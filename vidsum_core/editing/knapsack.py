"""The 0/1 knapsack."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from ortools.algorithms.python import knapsack_solver

# The solver takes integers, and would truncate floats without a word.
_VALUE_STEPS = 2**40


def knapsack(values: ArrayLike, weights: ArrayLike, capacity: int) -> NDArray[np.intp]:
    """Indices of the items of greatest total value whose integer weights sum to at most `capacity`."""
    worth, weight = np.asarray(values, np.float64), np.asarray(weights, np.int64)
    candidates = np.flatnonzero((worth > 0) & (weight <= capacity))
    if weight[candidates].sum() <= capacity:
        return candidates
    scaled = np.maximum(np.rint(worth[candidates] / worth[candidates].max() * _VALUE_STEPS), 1)
    # Branch and bound stalls when value follows weight, as it does for parts of a video.
    solver = knapsack_solver.KnapsackSolver(
        knapsack_solver.SolverType.KNAPSACK_DIVIDE_AND_CONQUER_SOLVER, "summary"
    )
    solver.init(scaled.astype(np.int64).tolist(), [weight[candidates].tolist()], [capacity])
    solver.solve()
    return candidates[[solver.best_solution_contains(item) for item in range(len(candidates))]]
