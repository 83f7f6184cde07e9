"""The map of the class, on which groups are found and learners are placed.

Its three axes are ones that a teacher can name: activity, results (or while there are none, the
trend of activity), and the share of due work missed. The first two are percentiles of the class.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from waypost_engine.arrays import Packed
from waypost_engine.domain import Run
from waypost_engine.events import EMPTY
from waypost_engine.learner.analysis.measures import Column, Measures, latest, measure, percentile
from waypost_engine.learner.analysis.model import Grouping, Scale, SecondAxis

GRID = 12, 12, 4
MISSED_WEIGHT = 1.5
"""How long the third axis is beside the others. Missing work sets learners further apart than their pace."""
_QUANTILES = (np.arange(100) + 0.5) / 100


class Places(NamedTuple):
    """Where learners are on the map."""

    x: Column
    y: Column
    missed: Column

    def cells(self) -> NDArray[np.intp]:
        """The flat index of each one's cell. Missing up to a tenth of the work counts as missing none."""
        columns, rows, layers = GRID
        x, y = np.minimum(self.x * columns, columns - 1), np.minimum(self.y * rows, rows - 1)
        layer = np.ceil((self.missed - 0.1) * (layers - 1))
        return (x.astype(np.intp) * rows + y.astype(np.intp)) * layers + layer.astype(np.intp)


def grid_points() -> NDArray[np.float64]:
    """The coordinates of every cell, in the order of its flat index."""
    x, y, layer = np.indices(GRID).reshape(3, -1)
    return np.column_stack([(x + 0.5) / GRID[0], (y + 0.5) / GRID[1], MISSED_WEIGHT * layer / (GRID[2] - 1)])


def second_axis(measures: Measures) -> SecondAxis:
    """Results, once half of the class has some and they are not all alike."""
    known = measures.attainment[~np.isnan(measures.attainment)]
    return "results" if 2 * len(known) > len(measures.attainment) and np.ptp(known) > 0 else "trend"


def scale_of(measures: Measures, axis: SecondAxis, at: int) -> Scale:
    """The quantiles of those who have come."""
    came = measures.only(measures.active_days > 0)
    return Scale(at, _quantiles(came.activity), _quantiles(_second(came, axis)))


def places(measures: Measures, axis: SecondAxis, scale: Scale) -> Places:
    x = percentile(measures.activity, scale.activity.array())
    return Places(x, percentile(_second(measures, axis), scale.second.array()), measures.missed_share)


def locate(
    run: Run, learners: list[str], at: int, began: int, grouping: Grouping, measured: Measures | None = None
) -> tuple[Places, NDArray[np.int64]]:
    """Each learner's place and group id (0 for none), from their own timeline alone.

    The scale is the class at the last training. So that the clock does not carry everybody down
    it between trainings, a learner is measured at that training or at their own latest event,
    whichever is later. `measured` is their measures at `at`, if the caller has them.
    """
    trained = grouping.scales[0].at
    if measured is None or at > trained:
        moments = [max(min(at, trained), latest(run.timelines.get(key, EMPTY), at)) for key in learners]
        measured = measure(run, learners, moments, began)
    found = places(measured, grouping.axis, min(grouping.scales, key=lambda scale: abs(scale.at - at)))
    return found, grouping.cells.array().take(found.cells()) * (measured.active_days > 0)


def _second(measures: Measures, axis: SecondAxis) -> Column:
    return measures.attainment if axis == "results" else measures.trend


def _quantiles(values: Column) -> Packed:
    known = values[~np.isnan(values)]
    return Packed.of(np.quantile(known, _QUANTILES, method="inverted_cdf") if len(known) else known)
