"""Two rules that anyone could write in an hour, and that are hard to beat in a taught course."""

import numpy as np

from waypost_engine.arrays import Floats, Ints


def trending(opened: Ints, ages: Floats, resources: int) -> Floats:
    """Openings of each resource, each halved for every half-life of its age."""
    return np.bincount(opened, 0.5**ages, resources).astype(np.float64)


def course_order(latest: int, resources: int) -> Floats:
    """The resources after the latest one in order, and then those before it from the start."""
    return -((np.arange(resources) - latest - 1.0) % resources)
