"""One learner: where they stand, what they are being recommended and why, their mastery and their timeline."""

import numpy as np
from msgspec.structs import replace

from waypost_engine.events import WHOLE, Timeline, is_visit
from waypost_engine.learner.outcomes import attainment, is_handed_in, is_result, passed
from waypost_engine.monitor.sessions import sessions as split_sessions
from waypost_engine.reporting.pages.help import action_buttons
from waypost_engine.reporting.pages.material import MASTERED, WEAK, topic_title
from waypost_engine.reporting.pages.scene import CHART_WEEKS, Scene, table
from waypost_engine.reporting.words import NOTHING, figure, gauge, ids, linked, percent, phrase, say, when
from waypost_schemas.agent import Agent, learner_key
from waypost_schemas.errors import NotFound
from waypost_schemas.recommendation import Item, RecommendationRequest
from waypost_schemas.record import Action
from waypost_schemas.report_view import Cell, Form, Hidden, Link, NameOf, Section, Table, Tile, Value, Why

_SESSIONS, _PER_SESSION = 10, 5


def sections(scene: Scene) -> list[Section]:
    agent = scene.request.learner
    if agent is None or (key := learner_key(agent)) not in scene.cohort.standings:
        raise NotFound("this learner is not in this report")
    shown = recommended(scene, agent)
    intro = say("sees_intro" if scene.state.controls.mode == "on" else "sees_intro_off")
    return [
        _standing(scene, agent, key),
        Section(heading=say("sees"), half=True, intro=intro, tables=shown, empty="" if shown else say("sees_nothing")),
        _habits(scene, key),
        _timeline(scene, key),
        _mastery(scene, key),
    ]


def recommended(scene: Scene, learner: Agent, cluster: int | None = None) -> list[Table]:
    """Their two lists, exactly as they would get them now. Nothing is recorded."""
    asked = scene.request.preview or RecommendationRequest(course=scene.domain.course, learner=learner)
    lists = scene.state.recommend(replace(asked, learner=learner), scene.cohort.at, preview=True, cluster=cluster)

    def row(item: Item) -> list[Cell]:
        why = Why(item.reason, item.reason_code, item.reason_params)
        return [linked(scene.names.resource(scene.domain.index[item.id])), Cell(why)]

    return table(["next", "why"], map(row, lists.next)) + table(["review", "why"], map(row, lists.review))


def _standing(scene: Scene, agent: Agent, key: str) -> Section:
    cohort, standing = scene.cohort, scene.cohort.standings[key]
    work = say("of", count=standing.due - standing.missed, whole=standing.due) if standing.due else NOTHING
    tiles = [
        Tile(scene.names.last_seen(key), say("tile_last_seen")),
        Tile(work, say("tile_work")),
        Tile(percent(standing.score), say("tile_mark_against", usual=percent(cohort.score(cohort.standings)))),
    ]
    points: list[Value] = []
    if cohort.shows_risk:
        tiles.insert(
            0, Tile(say(f"level_{cohort.level(key)}"), say("tile_level", trend=say(f"trend_{cohort.trend(key)}")))
        )
        points += [phrase("cause", cause) for cause in standing.causes]
    contacted, group = scene.state.contacted.get(key), cohort.group_of(key)
    if contacted is not None:
        points.append(say("contacted_on", date=when(contacted)))
    return Section(
        heading=NameOf(agent),
        intro="" if group is None else say("in_group", group=scene.names.group(group)),
        tiles=[tile for tile in tiles if tile.value != NOTHING],
        points=points,
        forms=[Form(action_buttons(scene, [key]), hidden=[Hidden("whom", ids([key]))])],
    )


def _mastery(scene: Scene, key: str) -> Section:
    traced = scene.state.mastery({key: scene.cohort.timeline(key)})
    rows = [
        [Cell(topic_title(scene, topic)), gauge(known), Cell(_verdict(known)), figure(int(traced.evidence[0, topic]))]
        for topic, known in enumerate(traced.known[0].tolist())
        if not np.isnan(known)
    ]
    return Section(
        heading=say("mastery"),
        half=True,
        tables=table(["topic", "chance", "verdict", "results"], rows),
        empty="" if rows else say("no_mastery"),
    )


def _verdict(known: float) -> Value:
    return say("topic_mastered" if known >= MASTERED else "topic_weak" if known < WEAK else "topic_learning")


def _habits(scene: Scene, key: str) -> Section:
    came, scales = scene.cohort.has_come(key), scene.scales([key])
    return Section(
        heading=say("habits"),
        half=True,
        intro=say("habits_intro" if scales else "habits_intro_weeks") if came else "",
        chart=scene.weekly_chart(scene.days_by_week(key, CHART_WEEKS)) if came else None,
        scales=scales,
        empty="" if came else say("no_timeline"),
    )


def _timeline(scene: Scene, key: str) -> Section:
    """Their sessions, the latest first. A grade comes when the teacher gives it, so it has a row of its own."""
    timeline = scene.cohort.timeline(key)
    grades = timeline.compress((timeline["action"] == Action.SCORED) & is_result(timeline))
    entries = [*split_sessions(timeline), *(grades[n : n + 1] for n in range(len(grades)))]
    entries.sort(key=lambda events: -events["time"][0])
    shown, pager = scene.paged(entries, _SESSIONS, learner=ids([key]))
    rows = [[figure(when(events["time"][0], "moment")), Cell(lines=_doings(scene, events))] for events in shown]
    return Section(
        heading=say("timeline"),
        half=True,
        tables=table(["when", "what"], rows),
        empty="" if rows else say("no_timeline"),
        links=pager,
    )


def _doings(scene: Scene, events: Timeline) -> list[Link]:
    """One line for each resource: results first, then work handed in, then what was only opened."""
    domain, title = scene.domain, scene.names.title
    results = events.compress(is_result(events) & (events["part"] == WHOLE))
    lines: list[Value] = []
    for resource, right, mark in zip(
        results["resource"], passed(domain, results), attainment(domain, results), strict=True
    ):
        lines.append(say("did_pass" if right else "did_fail", title=title(resource), mark=percent(mark)))
    told = set(results["resource"].tolist())
    for verb, chosen in (("did_finish", is_handed_in(events)), ("did_open", is_visit(events))):
        resources = [
            resource for resource in dict.fromkeys(events["resource"][chosen].tolist()) if resource not in told
        ]
        lines += [say(verb, title=title(resource)) for resource in resources]
        told.update(resources)
    if len(lines) > _PER_SESSION:
        lines[_PER_SESSION - 1 :] = [say("and_more", count=len(lines) - _PER_SESSION + 1)]
    return [Link(line) for line in lines or [say("did_visit")]]
