"""Material: where learners stall, what nobody opens, and mastery by topic."""

import numpy as np

from waypost_engine.arrays import Ints
from waypost_engine.reporting.cohort import WEEK
from waypost_engine.reporting.pages.scene import Scene, table
from waypost_engine.reporting.words import address, figure, gauge, part_of, percent, say
from waypost_schemas.report_view import Cell, Link, Section

MASTERED = 0.8
WEAK = 0.5
_RARE, _FEW = 0.05, 0.2
_LISTED = 10


def sections(scene: Scene) -> list[Section]:
    lists = {"stalls": _stalls, "unopened": _unopened, "mastery": _mastery}
    if scene.request.show in lists:
        return [lists[scene.request.show](scene)]
    return [section(scene) for section in lists.values()]


def stalling(scene: Scene) -> Ints:
    """The resources at which learners are stalled, the worst first."""
    stalled = np.where(scene.available, scene.cohort.usage.stalls.stalled, 0)
    return np.argsort(-stalled, kind="stable")[: np.count_nonzero(stalled)]


def stall_causes(scene: Scene, resource: int) -> Cell:
    stalls = scene.cohort.usage.stalls
    causes = {"failed": stalls.failed, "missing": stalls.missing, "stopped": stalls.stopped}
    counts = {cause: int(counted[resource]) for cause, counted in causes.items()}
    return Cell(lines=[Link(say(f"stall_{cause}", count=count)) for cause, count in counts.items() if count])


def _stalls(scene: Scene) -> Section:
    usage, size = scene.cohort.usage, len(scene.cohort)
    shown, links = _first(scene, "stalls", stalling(scene).tolist())
    rows = [
        [
            scene.names.resource_cell(r),
            part_of(usage.stalls.stalled[r], size),
            stall_causes(scene, r),
            figure(int(usage.opened[r])),
            figure(percent(usage.marks[r])),
        ]
        for r in shown
    ]
    return Section(
        heading=say("stalls"),
        intro=say("stalls_intro"),
        tables=table(["activity", "stalled", "how", "opened_by", "mark"], rows),
        empty="" if rows else say("no_stalls"),
        links=links,
    )


def _unopened(scene: Scene) -> Section:
    """Material that the class has not reached yet is not neglected, so only what lies behind it is listed."""
    cohort, domain, usage = scene.cohort, scene.domain, scene.cohort.usage
    reached = (np.arange(len(domain)) <= usage.front) | (domain.due <= cohort.at) | cohort.is_over
    rare = scene.available & reached & (domain.opens <= cohort.at - WEEK) & (usage.opened <= _RARE * len(cohort))
    found = np.flatnonzero(rare & np.isnan(usage.marks)) if cohort.last_seen else np.empty(0, np.intp)
    shown, links = _first(scene, "unopened", found[np.argsort(usage.opened[found], kind="stable")].tolist())
    rows = [[scene.names.resource_cell(r), figure(int(usage.opened[r]) or say("nobody_short"))] for r in shown]
    return Section(
        heading=say("unopened"),
        half=True,
        intro=say("unopened_intro"),
        tables=table(["activity", "opened_by"], rows),
        empty="" if rows else say("no_unopened"),
        links=links,
    )


def _mastery(scene: Scene) -> Section:
    cohort = scene.cohort
    known = scene.state.mastery({key: cohort.timeline(key) for key in cohort.standings}).known
    judged, weak = (~np.isnan(known)).sum(axis=0), (known < WEAK).sum(axis=0)
    mastered, mean = (known >= MASTERED).sum(axis=0), np.nansum(known, axis=0) / np.maximum(judged, 1)
    topics = sorted(
        np.flatnonzero(judged).tolist(), key=lambda topic: (judged[topic] < _FEW * judged.max(), mean[topic])
    )
    shown, links = _first(scene, "mastery", topics)
    rows = [
        [
            Cell(topic_title(scene, topic)),
            gauge(mean[topic]),
            figure(say("of", count=int(mastered[topic]), whole=int(judged[topic]))),
            figure(int(weak[topic])),
        ]
        for topic in shown
    ]
    return Section(
        heading=say("mastery"),
        half=True,
        intro=say("mastery_intro"),
        tables=table(["topic", "mastery", "mastered", "weak"], rows),
        empty="" if rows else say("no_mastery"),
        links=links,
    )


def topic_title(scene: Scene, index: int) -> str:
    topic = scene.state.topics.all[index]
    return topic.title if topic.named_after is None else scene.names.title(topic.named_after)


def _first(scene: Scene, name: str, items: list[int]) -> tuple[list[int], list[Link]]:
    """The head of a list with a link to the rest; or, where that link was followed, a page of it."""
    if scene.request.show == name:
        shown, pager = scene.paged(items)
        return list(shown), [*pager, Link(say("back"), address("material"))]
    more = Link(say("see_all", count=len(items)), address("material", show=name))
    return items[:_LISTED], [more] * (len(items) > _LISTED)
