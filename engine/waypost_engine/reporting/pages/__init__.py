"""The report's pages as view models: the frame that they share, around each page's own sections."""

from collections.abc import Callable
from typing import get_args

from waypost_engine.reporting.pages import controls, groups, help, learner, material, overview, paths, uptake
from waypost_engine.reporting.pages.scene import Scene
from waypost_engine.reporting.words import address, ids, phrase, say, when
from waypost_schemas.agent import learner_key
from waypost_schemas.report_requests import Page, Refusal
from waypost_schemas.report_view import Address, Link, Notice, Searched, Section, Value, View

_SECTIONS: dict[Page, Callable[[Scene], list[Section]]] = {
    "overview": overview.sections,
    "help": help.sections,
    "groups": groups.sections,
    "paths": paths.sections,
    "material": material.sections,
    "uptake": uptake.sections,
    "controls": controls.sections,
    "learner": learner.sections,
    "links": controls.links_form,
    "prerequisites": controls.prerequisites_form,
}
_UNDER: dict[Page, Page] = {"learner": "help", "links": "controls", "prerequisites": "controls"}
_SHEETS: dict[Page, str] = {"overview": "learners", "help": "learners", "material": "material", "uptake": "uptake"}
_GROUP_PAGES: tuple[Page, ...] = ("overview", "groups", "paths")
_NOTED_ON: dict[str, tuple[Page, ...]] = {
    "no_due_dates": ("help",),
    "no_finished_course": (),  # the list of learners says what its order rests on
    "no_patterns": (),  # as does the page of paths
    "no_scores": ("overview", "help", "material"),
}
"""The pages that say that something is missing. By default, those that would have shown groups."""


def view(scene: Scene) -> View:
    page, said, cohort = scene.request.page, scene.request.said, scene.cohort
    tabs = [tab for tab in _SECTIONS if tab not in _UNDER and (tab != "controls" or scene.viewer.controls != "none")]
    names = {tab: "tab_learners" if tab == "help" and not cohort.shows_risk else f"tab_{tab}" for tab in tabs}
    download = Link(say(f"download_{_SHEETS[page]}"), address(page, sheet=_SHEETS[page])) if page in _SHEETS else None
    return View(
        course=scene.domain.title or scene.domain.course,
        heading=say("heading"),
        navigation=say("navigation"),
        tabs=[Link(say(names[tab]), address(tab), tab == _UNDER.get(page, page)) for tab in tabs],
        here=_here(scene),
        freshness=_freshness(scene),
        download=download,
        notice=Notice(say(f"said_{said}"), said in get_args(Refusal)) if said else None,
        notes=_notes(scene),
        headline=overview.headline(scene) if page == "overview" and len(cohort) else [],
        sections=_SECTIONS[page](scene),
    )


def _here(scene: Scene) -> Address:
    request = scene.request
    return address(
        request.page,
        show=request.show,
        search="" if request.found is None else Searched(),
        start="" if request.start is None else request.start,
        resource=request.resource or "",
        learner=ids([learner_key(request.learner)]) if request.learner else "",
    )


def _freshness(scene: Scene) -> list[Value]:
    cohort = scene.cohort
    said: list[Value] = [say("as_of", time=when(cohort.at, "moment"))]
    if cohort.last_seen is not None:
        said.append(say("last_activity", time=when(cohort.last_seen, "moment")))
    if cohort.trained_at:
        said.append(say("last_trained", time=when(cohort.trained_at, "moment")))
    return said


def _notes(scene: Scene) -> list[Value]:
    cohort, page, mode = scene.cohort, scene.request.page, scene.state.controls.mode
    notes: list[Value] = [
        say("missing_groups_hidden")
        if missing.code == "groups_unstable" and not cohort.groups
        else phrase("missing", missing)
        for missing in cohort.missing()
        if page in _NOTED_ON.get(missing.code, _GROUP_PAGES)
    ]
    if not len(cohort):
        notes = [say("missing_no_learners")]
    if cohort.groups and cohort.learned_later and page in _GROUP_PAGES:
        notes.append(say("learned_later"))
    if cohort.is_over:
        notes.append(say("over"))
    if (left_out := cohort.opted_out + scene.request.left_out) and page in ("overview", "help"):
        notes.append(say("opted_out", count=left_out))
    if mode == "paused" or (mode == "report_only" and page in ("overview", "uptake", "controls")):
        notes.append(say(f"note_{mode}"))
    return notes
