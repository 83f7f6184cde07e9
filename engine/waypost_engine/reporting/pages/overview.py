"""The first page: what a teacher with one minute should know."""

from waypost_engine.reporting.cohort import WEEK
from waypost_engine.reporting.pages import grid, groups, material
from waypost_engine.reporting.pages.help import learner_table
from waypost_engine.reporting.pages.scene import CHART_WEEKS, Scene, table
from waypost_engine.reporting.words import address, part_of, percent, say
from waypost_schemas.report_view import Link, Section, Tile

_NEEDIEST, _STALLS = 5, 4


def headline(scene: Scene) -> list[Tile]:
    cohort, everyone = scene.cohort, scene.cohort.ranked
    active = sum((standing.last_seen or 0) > cohort.at - WEEK for standing in cohort.standings.values())
    tiles = [Tile(say("of", count=active, whole=len(cohort)), say("tile_active"))]
    if cohort.shows_risk:
        high, medium = (sum(cohort.level(key) == level for key in everyone) for level in ("high", "medium"))
        tiles.append(Tile(high, say("tile_need", medium=medium), address("help", show="high" if high else "")))
    if never := sum(not cohort.has_come(key) for key in everyone):
        tiles.append(Tile(never, say("tile_never"), address("help", show="never")))
    shares = {"tile_work": cohort.handed_in(everyone), "tile_mark": cohort.score(everyone)}
    return tiles + [Tile(percent(share), say(key)) for key, share in shares.items() if share is not None]


def sections(scene: Scene) -> list[Section]:
    cohort = scene.cohort
    if not len(cohort):
        return []
    found = [grid.section(scene)] if cohort.is_small else []
    if cohort.shows_risk:
        found.append(_neediest(scene))
    if cohort.groups:
        link = Link(say("more_groups"), address("groups"))
        found.append(
            Section(heading=say("tab_groups"), map=groups.class_map(scene), tables=groups.summary(scene), links=[link])
        )
    return [*found, _stalls(scene), _weeks(scene)] if cohort.last_seen else found


def _neediest(scene: Scene) -> Section:
    cohort = scene.cohort
    waiting = cohort.uncontacted([key for key in cohort.ranked if cohort.level(key) != "low"])
    return Section(
        heading=say("contact_first"),
        tables=learner_table(scene, waiting[:_NEEDIEST], waiting[:_NEEDIEST], brief=True),
        empty="" if waiting else say("nobody_to_contact"),
        links=[Link(say("more_help"), address("help"))],
    )


def _stalls(scene: Scene) -> Section:
    stalled, size = scene.cohort.usage.stalls.stalled, len(scene.cohort)
    rows = [
        [scene.names.resource_cell(r), part_of(stalled[r], size), material.stall_causes(scene, r)]
        for r in material.stalling(scene)[:_STALLS].tolist()
    ]
    return Section(
        heading=say("stalls"),
        half=True,
        tables=table(["activity", "stalled", "how"], rows),
        empty="" if rows else say("no_stalls"),
        links=[Link(say("more_material"), address("material"))],
    )


def _weeks(scene: Scene) -> Section:
    chart = scene.weekly_chart(scene.cohort.usage.active_by_week(CHART_WEEKS))
    return Section(heading=say("weeks"), half=True, intro=say("weeks_intro"), chart=chart)
