"""Who needs help: the class in order, with causes and trends, and what a teacher can do about them."""

from collections.abc import Sequence

from waypost_engine.reporting import charts
from waypost_engine.reporting.pages.scene import Scene
from waypost_engine.reporting.words import (
    NOTHING,
    address,
    figure,
    ids,
    linked,
    listing,
    percent,
    person,
    phrase,
    say,
    when,
)
from waypost_schemas.agent import learner_key
from waypost_schemas.report_view import (
    Button,
    Cell,
    Entry,
    Field,
    Form,
    Hidden,
    Link,
    Option,
    Row,
    Searched,
    Section,
    Table,
    Value,
)

_SPARK_WEEKS = 8


def sections(scene: Scene) -> list[Section]:
    cohort, request = scene.cohort, scene.request
    filters = _filters(scene)
    show = request.show if request.show in filters else "all"
    label, learners = filters[show]
    search: Value = "" if request.found is None else Searched()
    if request.found is not None:
        found = set(map(learner_key, request.found))
        show, label = "", say("show_search", search=search)
        learners = [key for key in cohort.ranked if key in found]
    shown, pager = scene.paged(learners, search=search)
    box = Field("search", say("search_label"), entry=Entry("search", search))
    basis = cohort.state.analysis.risk_basis() if cohort.shows_risk else "off"
    return [
        Section(
            heading=label,
            intro=say(f"help_intro_{basis}"),
            filters=[
                Link(say("counted", text=text, count=len(these)), address("help", show=name), name == show)
                for name, (text, these) in filters.items()
                if name == show or (these and not name.startswith("group"))
            ],
            search=Form([Button("", say("search"))], [box], [Hidden("page", "help")], query=True),
            tables=learner_table(scene, shown, learners),
            empty="" if shown else say("nobody"),
            links=pager,
        )
    ]


def learner_table(scene: Scene, shown: Sequence[str], listed: Sequence[str], brief: bool = False) -> list[Table]:
    """Some rows of a list, to tick and act on. The brief form, for the overview, leaves out marks and groups."""
    cohort = scene.cohort
    columns = {
        "need": _need if cohort.shows_risk else None,
        "why": _causes if cohort.shows_risk else None,
        "last_seen": _presence,
        "mark": None if brief else _mark,
        "group": _group if cohort.groups and not brief else None,
    }
    cells = {head: cell for head, cell in columns.items() if cell}
    rows = [Row(_name(scene, key), [cell(scene, key) for cell in cells.values()], ids([key])) for key in shown]
    return (
        [Table([say(f"head_{head}") for head in ("learner", *cells)], rows, _selection(scene, listed))] if rows else []
    )


def action_buttons(scene: Scene, learners: Sequence[str]) -> list[Button]:
    marked = any(key in scene.state.contacted for key in learners)
    offered = {"message": scene.viewer.message, "contacted": True, "uncontacted": marked}
    return [Button(action, say(f"do_{action}")) for action, allowed in offered.items() if allowed]


def _filters(scene: Scene) -> dict[str, tuple[Value, list[str]]]:
    cohort, everyone = scene.cohort, scene.cohort.ranked
    lists = {"all": everyone}
    if cohort.shows_risk:
        lists["high"] = cohort.needing_help(everyone)
        lists["uncontacted"] = cohort.uncontacted(lists["high"])
        lists["worse"] = [key for key in everyone if cohort.trend(key) == "worse" and cohort.level(key) != "low"]
    lists["never"] = [key for key in everyone if not cohort.has_come(key)]
    lists["contacted"] = [key for key in everyone if key in scene.state.contacted]
    filters: dict[str, tuple[Value, list[str]]] = {name: (say(f"show_{name}"), keys) for name, keys in lists.items()}
    if cohort.groups:
        for group in (*cohort.groups, None):
            filters[f"group{group or ''}"] = scene.names.group(group), cohort.members(group)
        for (old, new), keys in cohort.moves.items():
            filters[f"group{old}to{new}"] = say("show_moved", old=old, new=new), keys
    return filters


def _selection(scene: Scene, learners: Sequence[str]) -> Form:
    """The whole list travels in the form, so that it is the list that the teacher saw."""
    whom = [Option("", say("whom_ticked")), Option(ids(learners), say("whom_all", count=len(learners)))]
    buttons = action_buttons(scene, learners) + [Button("make_group", say("do_make_group"))] * scene.viewer.make_group
    return Form(buttons, [Field("whom", say("whom"), menu=whom)])


def _name(scene: Scene, learner: str) -> Cell:
    contacted = scene.state.contacted.get(learner)
    return linked(person(learner), "" if contacted is None else say("contacted_on", date=when(contacted, "day")))


def _need(scene: Scene, learner: str) -> Cell:
    level = scene.cohort.level(learner)
    return Cell(say(f"level_{level}"), lines=[Link(say(f"trend_{scene.cohort.trend(learner)}"))], tone=level)


def _causes(scene: Scene, learner: str) -> Cell:
    causes = [Link(phrase("cause", cause)) for cause in scene.cohort.standings[learner].causes]
    return Cell(lines=causes) if causes else Cell(NOTHING)


def _presence(scene: Scene, learner: str) -> Cell:
    cell = figure(scene.names.last_seen(learner))
    if scene.cohort.has_come(learner):
        days = scene.days_by_week(learner, _SPARK_WEEKS)
        cell.spark = charts.sparkline(days, 7, say("spark", days=listing(days)))
    return cell


def _mark(scene: Scene, learner: str) -> Cell:
    return figure(percent(scene.cohort.standings[learner].score))


def _group(scene: Scene, learner: str) -> Cell:
    group = scene.cohort.group_of(learner)
    if group is None:
        return Cell(NOTHING)
    return Cell(say("group_short", id=group), address("groups"), tone="figure", marker=scene.names.marker(group))
