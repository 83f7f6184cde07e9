"""Paths: the sequences that go with good results, and those that are common in each group."""

from waypost_engine.reporting.data import patterns
from waypost_engine.reporting.pages.scene import Scene
from waypost_engine.reporting.words import percent, say
from waypost_schemas.report import Pattern
from waypost_schemas.report_view import Bar, Path, Section, Step, Value

_COMMON, _GOOD = 3, 4


def sections(scene: Scene) -> list[Section]:
    found, names = patterns(scene.cohort), scene.names
    if not found:
        return [Section(heading=say("tab_paths"), empty=say("no_paths"))]
    common = [
        Section(
            heading=say("paths_of_class") if group is None else names.group(group),
            marker=None if group is None else names.marker(group),
            intro=say("paths_intro") if group == found[0].cluster else "",
            paths=[_path(scene, pattern) for pattern in found if pattern.cluster == group][:_COMMON],
        )
        for group in dict.fromkeys(pattern.cluster for pattern in found)
    ]
    return [_good(scene, found), *common] if scene.cohort.scores(scene.cohort.standings) else common


def _good(scene: Scene, found: list[Pattern]) -> Section:
    good = [pattern for pattern in found if pattern.goes_with_success]
    good.sort(key=lambda pattern: (pattern.others_score or 0) - (pattern.score or 0))
    paths = []
    for pattern in good[:_GOOD]:
        marks = {"own": percent(pattern.score), "others": percent(pattern.others_score)}
        group = pattern.cluster
        paths.append(
            _path(scene, pattern, say("path_good_in", id=group, **marks) if group else say("path_good", **marks))
        )
    return Section(
        heading=say("paths_good"),
        intro=say("paths_caution") if paths else "",
        paths=paths,
        empty="" if paths else say("no_good_paths"),
    )


def _path(scene: Scene, pattern: Pattern, note: Value = "") -> Path:
    steps = [Step([scene.names.resource(scene.domain.index[iri]) for iri in step]) for step in pattern.steps]
    followed = say("path_followed", count=pattern.learners, share=percent(pattern.support))
    return Path(steps, Bar(round(100 * pattern.support)), followed, note)
