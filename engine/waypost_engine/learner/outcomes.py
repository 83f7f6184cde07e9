"""What counts as a result, a pass and work done. Every part of the engine judges by these rules."""

import numpy as np

from waypost_engine.arrays import Bools, Floats, Ints
from waypost_engine.domain import Domain
from waypost_engine.events import COURSE, UNKNOWN, WHOLE, Timeline, action_table
from waypost_schemas.record import Action

_JUDGED = action_table(Action.ANSWERED, Action.COMPLETED, Action.SCORED, Action.PASSED, Action.FAILED, Action.SUBMITTED)
_VERDICT = action_table(Action.PASSED, Action.FAILED)
_HANDED_IN = action_table(Action.SUBMITTED, Action.COMPLETED, Action.SCORED, Action.PASSED, Action.FAILED)
_ROUNDING = 1e-6


def is_result(events: Timeline) -> Bools:
    """Events that judge work on a resource, or on a part of it."""
    known = ~np.isnan(events["score"]) | (events["success"] != UNKNOWN) | _VERDICT[events["action"]]
    results: Bools = _JUDGED[events["action"]] & known & (events["resource"] >= 0)
    return results


def is_handed_in(events: Timeline) -> Bools:
    """Events that show a whole resource finished, whether well or badly."""
    finished = _HANDED_IN[events["action"]] | is_result(events)
    handed_in: Bools = finished & (events["part"] == WHOLE) & (events["resource"] >= 0)
    return handed_in


def passed(domain: Domain, results: Timeline) -> Bools:
    """The resource's own pass mark decides; failing that the sender's verdict; failing that the course's mark."""
    score, action = results["score"], results["action"]
    verdict = np.where(_VERDICT[action], action == Action.PASSED, results["success"])
    mark = np.where(results["part"] == WHOLE, domain.pass_marks[results["resource"]], np.nan)
    by_verdict = (verdict != UNKNOWN) & (np.isnan(mark) | np.isnan(score))
    by_mark = score >= np.where(np.isnan(mark), domain.catalogue.pass_mark, mark) - _ROUNDING
    return np.where(by_verdict, verdict == 1, by_mark)


def attainment(domain: Domain, results: Timeline) -> Floats:
    """Each result from 0 to 1: its score, or else whether it passed."""
    return np.where(np.isnan(results["score"]), passed(domain, results), results["score"])


def final_result(timeline: Timeline) -> bool | None:
    """Whether the learner passed the course, if that is known."""
    verdicts = timeline["action"][(timeline["resource"] == COURSE) & _VERDICT[timeline["action"]]]
    return bool(verdicts[-1] == Action.PASSED) if len(verdicts) else None


def withhold(timeline: Timeline, resources: Ints, parts_of: Ints) -> Timeline:
    """The timeline without the results of those resources, and of the parts of those others."""
    if not len(resources) and not len(parts_of):
        return timeline
    resource, action = timeline["resource"], timeline["action"]
    hidden = np.isin(resource, resources) | (np.isin(resource, parts_of) & (timeline["part"] != WHOLE))
    hidden &= action != Action.RATED
    # A verdict, or a completion that may have been awarded for a pass, becomes a blank grade: the work was judged.
    judging = _VERDICT[action] | ((action == Action.COMPLETED) & np.isnan(timeline["score"]))
    blanked = timeline.copy()
    blanked["action"][hidden & judging] = Action.SCORED
    blanked["score"][hidden], blanked["success"][hidden] = np.nan, UNKNOWN
    return blanked.compress(~(hidden & (action == Action.UNCOMPLETED)))
