"""The grid of learners by activities, with which a small class's report begins."""

import numpy as np

from waypost_engine.reporting.pages.scene import Scene
from waypost_engine.reporting.usage import State
from waypost_engine.reporting.words import person, say
from waypost_schemas.report_view import Grid, GridRow, Mark, Section

COLUMNS = 24
_AHEAD = 6
_SIGNS = {
    State.UNOPENED: "·",
    State.OPENED: "○",
    State.DONE: "●",
    State.PASSED: "✓",
    State.FAILED: "✗",
    State.OVERDUE: "!",
}
_MARKS = {state: Mark(sign, state.name.lower(), say(f"state_{state.name.lower()}")) for state, sign in _SIGNS.items()}


def section(scene: Scene) -> Section:
    """A long course shows the stretch that the class has reached."""
    cohort, usage = scene.cohort, scene.cohort.usage
    resources = np.flatnonzero(scene.available)
    if not len(resources):
        return Section(heading=say("grid"), empty=say("no_activities"))
    first = min(int(np.searchsorted(resources, usage.front)) + _AHEAD, len(resources)) - COLUMNS
    shown, pager = scene.paged(resources.tolist(), COLUMNS, max(first, 0))
    states = dict(zip(usage.learners, usage.states()[:, list(shown)].tolist(), strict=True))
    used = {state for row in states.values() for state in row}
    grid = Grid(
        corner=say("head_learner"),
        last=say("head_last_seen"),
        heads=[scene.names.title(resource) for resource in shown],
        rows=[
            GridRow(person(key), [_MARKS[state] for state in states[key]], scene.names.last_seen(key))
            for key in cohort.ranked
        ],
        legend=[mark for state, mark in _MARKS.items() if state in used],
    )
    intro = say("grid_intro" if cohort.shows_risk else "grid_intro_off")
    return Section(heading=say("grid"), intro=intro, grid=grid, links=pager)
