"""Paths: the sequences that are common in each group, and those that go with good results."""

from waypost_engine.reporting.data import patterns
from waypost_engine.reporting.pages.scene import Scene
from waypost_engine.reporting.words import percent, say
from waypost_schemas.report import Pattern
from waypost_schemas.report_view import Bar, Path, Section, Step

_COMMON, _GOOD = 3, 2


def sections(scene: Scene) -> list[Section]:
    by_group: dict[int | None, list[Pattern]] = {}
    for pattern in patterns(scene.cohort):
        if all(iri in scene.domain.index for step in pattern.steps for iri in step):
            by_group.setdefault(pattern.cluster, []).append(pattern)
    if not by_group:
        return [Section(heading=say("tab_paths"), empty=say("no_paths"))]
    return [
        Section(heading=say("paths_about"), points=[say("paths_intro"), say("paths_caution")]),
        *(_group(scene, group, found) for group, found in by_group.items()),
    ]


def _group(scene: Scene, group: int | None, found: list[Pattern]) -> Section:
    good = [pattern for pattern in found if _goes_with_good_results(pattern)][:_GOOD]
    common = [pattern for pattern in found if pattern not in good][:_COMMON]
    return Section(
        heading=say("whole_class") if group is None else scene.names.group(group),
        marker=None if group is None else scene.names.marker(group),
        paths=[_path(scene, pattern) for pattern in common + good],
    )


def _goes_with_good_results(pattern: Pattern) -> bool:
    """It is said only where the marks of the learners shown bear it out."""
    marks = pattern.score, pattern.others_score
    own, others = (None if mark is None else round(100 * mark) for mark in marks)
    return pattern.goes_with_success and own is not None and others is not None and own > others


def _path(scene: Scene, pattern: Pattern) -> Path:
    steps = [Step([scene.names.resource(scene.domain.index[iri]) for iri in step]) for step in pattern.steps]
    followed = say("path_followed", count=pattern.learners, share=percent(pattern.support))
    note = say("path_good", own=percent(pattern.score), others=percent(pattern.others_score))
    return Path(steps, Bar(round(100 * pattern.support)), followed, note if _goes_with_good_results(pattern) else "")
