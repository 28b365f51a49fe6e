"""Run `pip install .` here first."""

import numpy as np
import solvers  # type: ignore[import-not-found]

# An evenly heated rod.
rod = 2 * np.eye(7) - np.eye(7, k=1) - np.eye(7, k=-1)
temperature, steps = solvers.conjugate_gradient(rod, np.ones(7))
print(temperature, "in", steps, "steps")

mean = solvers.RunningMean(2)
mean.add([1, 2])
print(mean.add(np.array([3, 6])))

try:
    solvers.conjugate_gradient(rod, np.ones(3))
except solvers.Error as error:
    print(error)
