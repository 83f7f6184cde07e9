"""Groups: the map of the class, a card for each group, the outliers, and who moved."""

from collections.abc import Sequence
from statistics import median

from waypost_engine.reporting import charts
from waypost_engine.reporting.pages.scene import Scene, table
from waypost_engine.reporting.words import NOTHING, address, figure, gauge, percent, person, say
from waypost_schemas.agent import agent_of
from waypost_schemas.report_view import (
    Button,
    Cell,
    Dot,
    Entry,
    Field,
    Form,
    Hidden,
    Link,
    Map,
    NameOf,
    Section,
    Table,
    Tile,
)

_NAMED, _NAMED_MOVERS = 8, 3
_MOST_POINTED_OUT = 100
"""Up to this many learners, each point on the map tells whose it is."""


def sections(scene: Scene) -> list[Section]:
    cohort = scene.cohort
    if not cohort.groups:
        return [Section(heading=say("map"), intro=say("map_intro_alone"), map=class_map(scene))]
    overview = Section(heading=say("map"), intro=say("map_intro"), map=class_map(scene), tables=summary(scene))
    return [overview, *(_card(scene, group) for group in cohort.groups), _outliers(scene), _moves(scene)]


def class_map(scene: Scene) -> Map | None:
    cohort, names = scene.cohort, scene.names
    points = {key: charts.on_map(key, s.position) for key, s in cohort.standings.items() if s.position is not None}
    size, series, centres = charts.marker_size(len(points)), [], []
    for group in (None, *cohort.groups):
        if own := [points[key] for key in cohort.members(group) if key in points]:
            series.append(charts.marker(names.style(group) if cohort.groups else 0, own, size))
            if group is not None:
                x, y = (round(median(values), 1) for values in zip(*own, strict=True))
                centres.append(Dot(x, y, group))
    if not points:
        return None
    across, up = cohort.state.analysis.axes()
    return Map(
        series=series,
        centres=centres,
        people=[Dot(x, y, NameOf(agent_of(key))) for key, (x, y) in points.items() if len(points) <= _MOST_POINTED_OUT],
        left=say(f"axis_{across}_low"),
        right=say(f"axis_{across}_high"),
        bottom=say(f"axis_{up}_low"),
        top=say(f"axis_{up}_high"),
        summary=say("map_summary", count=len(points)),
    )


def summary(scene: Scene) -> list[Table]:
    """The map's legend, and its equivalent in text."""
    cohort, rows = scene.cohort, []
    known = {"handed_in": cohort.handed_in, "mark": cohort.score}
    measures = {head: share for head, share in known.items() if share(cohort.ranked) is not None}
    for group in (*cohort.groups, None):
        if members := cohort.members(group):
            name = scene.names.group_cell(group)
            name.href = address("help", show=f"group{group or ''}")
            shares = [figure(percent(share(members))) for share in measures.values()]
            rows.append([name, gauge(len(members) / len(cohort), len(members)), *shares])
            if cohort.shows_risk:
                rows[-1].append(figure(len(cohort.needing_help(members))))
    return table(["group", "learners", *measures, *["need_help"] * cohort.shows_risk], rows)


def _card(scene: Scene, group: int) -> Section:
    cohort, members = scene.cohort, scene.cohort.members(group)
    everyone = cohort.standings.keys()

    def days(learners: Sequence[str]) -> int:
        return round(median(cohort.standings[key].active_days for key in learners))

    tiles = [
        Tile(len(members), say("tile_share", share=percent(len(members) / len(cohort)))),
        Tile(days(members), say("tile_days_against", usual=days(list(everyone)))),
        Tile(percent(cohort.score(members)), say("tile_mark_against", usual=percent(cohort.score(everyone)))),
        Tile(percent(cohort.handed_in(members)), say("tile_work_against", usual=percent(cohort.handed_in(everyone)))),
    ]
    name = Field("name", say("rename_label"), entry=Entry("text", scene.state.controls.group_names.get(group, "")))
    rename = Form([Button("rename", say("rename"), say("rename_group", id=group))], [name], [Hidden("cluster", group)])
    return Section(
        heading=scene.names.group(group),
        half=True,
        marker=scene.names.marker(group),
        tiles=[tile for tile in tiles if tile.value != NOTHING],
        scales=scene.scales(members),
        people=_some(members, f"group{group}"),
        forms=[rename] if scene.viewer.controls == "all" else [],
    )


def _outliers(scene: Scene) -> Section:
    outliers = scene.cohort.members(None)
    return Section(
        heading=scene.names.group(None),
        half=True,
        marker=scene.names.marker(None),
        intro=say("outliers_intro") if outliers else "",
        people=_some(outliers, "group"),
        empty="" if outliers else say("nobody"),
    )


def _moves(scene: Scene) -> Section:
    cohort, names = scene.cohort, scene.names

    def who(keys: list[str], show: str) -> Cell:
        everyone = Link(say("learners", count=len(keys)), address("help", show=show))
        return Cell(lines=[*map(person, keys)] if len(keys) <= _NAMED_MOVERS else [everyone])

    rows = [
        [names.group_cell(old), names.group_cell(new), who(keys, f"group{old}to{new}")]
        for (old, new), keys in sorted(cohort.moves.items(), key=lambda move: -len(move[1]))
    ]
    return Section(heading=say("moved"), tables=table(["from", "to", "who"], rows), empty="" if rows else say("nobody"))


def _some(learners: Sequence[str], show: str) -> list[Link]:
    """The first few by name, and a link to the list of them all."""
    more = Link(say("see_all", count=len(learners)), address("help", show=show))
    return [*map(person, learners[:_NAMED]), *[more] * (len(learners) > 1)]
