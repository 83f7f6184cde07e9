"""Controls: what a teacher can change, beside a preview of its effect."""

from collections.abc import Iterable
from typing import get_args

import numpy as np

from waypost_engine.reporting.pages.learner import recommended
from waypost_engine.reporting.pages.scene import Scene, table
from waypost_engine.reporting.words import address, linked, say
from waypost_schemas.agent import Agent
from waypost_schemas.control import Mode, Rule
from waypost_schemas.errors import NotFound
from waypost_schemas.report_view import Button, Cell, Choices, Entry, Field, Form, Hidden, Link, Option, Section, Value

NEWCOMER = Agent(openid="urn:waypost:newcomer")
_LINKS = 15


def sections(scene: Scene) -> list[Section]:
    if scene.viewer.controls == "none":
        raise NotFound("this teacher has no controls")
    if scene.viewer.controls == "lms_groups":
        return [_rules(scene), _preview(scene)]
    return [_rules(scene), _preview(scene), _mode(scene), _prerequisites(scene), _links(scene), *_pass_mark(scene)]


def prerequisites_form(scene: Scene) -> list[Section]:
    resource = _edited(scene)
    chosen = scene.domain.indices(scene.state.controls.prerequisites.get(scene.domain.ids[resource], ())).tolist()
    return [_checklist(scene, "prerequisites", resource, chosen, [Button("prerequisites", say("save"))])]


def links_form(scene: Scene) -> list[Section]:
    resource = _edited(scene)
    buttons = [Button("links", say("save")), Button("links_guess", say("links_guess"))]
    return [_checklist(scene, "links", resource, [link for link, _ in _teaching(scene, resource)], buttons)]


def _rules(scene: Scene) -> Section:
    domain, own = scene.domain, scene.viewer.lms_groups
    whole = scene.viewer.controls == "all"
    rules = [r for r in scene.state.controls.rules if r.resource in domain.index and (whole or r.lms_group in own)]
    audiences = [Rule("", "pin", lms_group=group) for group in own]
    if whole:
        audiences = [Rule("", "pin"), *(Rule("", "pin", cluster=group) for group in scene.cohort.groups), *audiences]
    fields = [
        _resource_menu(scene, say("head_activity")),
        Field("audience", say("head_for"), menu=[Option(*_audience(scene, rule)) for rule in audiences]),
    ]
    return Section(
        heading=say("rules"),
        half=True,
        intro=say("rules_intro"),
        tables=table(["activity", "rule", "for", "undo"], (_rule_row(scene, rule) for rule in rules)),
        forms=[Form([Button("pin", say("pin")), Button("exclude", say("exclude"))], fields)],
    )


def _rule_row(scene: Scene, rule: Rule) -> list[Cell]:
    resource = scene.domain.index[rule.resource]
    value, audience = _audience(scene, rule)
    remove = Button("unrule", say("remove"), say("remove_rule", title=scene.names.title(resource), audience=audience))
    form = Form([remove], hidden=[Hidden("resource", rule.resource), Hidden("audience", value)])
    return [scene.names.resource_cell(resource), Cell(say(f"rule_{rule.effect}")), Cell(audience), Cell(form=form)]


def _audience(scene: Scene, rule: Rule) -> tuple[str, Value]:
    """As a form spells it, and as a teacher reads it."""
    if rule.lms_group is not None:
        name = scene.viewer.lms_groups.get(rule.lms_group, rule.lms_group)
        return f"lms:{rule.lms_group}", say("lms_group", name=name)
    if rule.cluster is not None:
        return f"cluster:{rule.cluster}", scene.names.group(rule.cluster)
    return "class", say("whole_class")


def _preview(scene: Scene) -> Section:
    groups = {f"group{group}": group for group in scene.cohort.groups}
    group = groups.get(scene.request.show)
    filters = [Link(say("newcomer"), address("controls"), group is None)]
    filters += [
        Link(say("group_short", id=id), address("controls", show=show), id == group) for show, id in groups.items()
    ]
    shown = recommended(scene, NEWCOMER, group)
    return Section(
        heading=say("preview"),
        half=True,
        intro=say("preview_intro_groups" if groups else "preview_intro"),
        filters=filters if groups else [],
        tables=shown,
        empty="" if shown else say("sees_nothing"),
        links=[Link(say("preview_learner"), address("help"))],
    )


def _mode(scene: Scene) -> Section:
    current = scene.state.controls.mode
    modes = [Option(mode, say(f"mode_{mode}"), mode == current, say(f"mode_{mode}_hint")) for mode in get_args(Mode)]
    forms = [
        Form([Button("mode", say("save_mode"))], [Field("mode", say("mode_label"), choices=Choices("radio", modes))])
    ]
    return Section(heading=say("mode"), half=True, forms=forms)


def _pass_mark(scene: Scene) -> list[Section]:
    if scene.viewer.pass_mark is None:
        return []
    mark = Field("passmark", say("pass_mark_label"), entry=Entry("text", scene.viewer.pass_mark))
    form = Form([Button("pass_mark", say("save_pass_mark"))], [mark])
    return [Section(heading=say("pass_mark"), intro=say("pass_mark_intro"), forms=[form])]


def _prerequisites(scene: Scene) -> Section:
    domain = scene.domain
    rows = [
        [
            scene.names.resource_cell(domain.index[iri]),
            Cell(lines=[scene.names.resource(need) for need in domain.indices(needs).tolist()]),
            Cell(say("change"), address("prerequisites", resource=iri)),
        ]
        for iri, needs in scene.state.controls.prerequisites.items()
        if iri in domain.index
    ]
    menu = _resource_menu(scene, say("prerequisites_for"))
    return Section(
        heading=say("prerequisites"),
        half=True,
        intro=say("prerequisites_intro"),
        tables=table(["activity", "after", "edit"], rows),
        forms=[Form([Button("", say("choose"))], [menu], [Hidden("page", "prerequisites")], query=True)],
    )


def _links(scene: Scene) -> Section:
    domain, rows = scene.domain, []
    assessments = np.flatnonzero(
        domain.listed & ~domain.anonymous & (domain.graded | ~np.isnan(scene.cohort.usage.marks))
    )
    shown, pager = scene.paged(assessments.tolist(), _LINKS)
    for resource in shown:
        links = _teaching(scene, resource)
        corrected = domain.ids[resource] in scene.state.controls.links
        basis = "teacher" if corrected else links[0][1] if links else "none"
        rows.append(
            [
                scene.names.resource_cell(resource),
                Cell(lines=[scene.names.resource(link) for link, _ in links] or [Link(say("no_link"))]),
                Cell(say(f"basis_{basis}")),
                linked(Link(say("change"), address("links", resource=domain.ids[resource]))),
            ]
        )
    return Section(
        heading=say("links"),
        intro=say("links_intro"),
        tables=table(["assessment", "material", "basis", "edit"], rows),
        empty="" if rows else say("no_assessments"),
        links=pager,
    )


def _teaching(scene: Scene, assessment: int) -> list[tuple[int, str]]:
    """All the material that a wrong answer in it can lead to, each with the basis of its link."""
    questions = [index for index, part in enumerate(scene.domain.parts) if part.resource == assessment]
    links = scene.state.links.teaching(assessment, questions, scene.state.controls.links)
    return [(link.resource, link.basis) for link in links]


def _edited(scene: Scene) -> int:
    resource = scene.domain.index.get(scene.request.resource or "")
    if resource is None or scene.viewer.controls != "all":
        raise NotFound("there is no such resource to edit")
    return resource


def _checklist(scene: Scene, kind: str, resource: int, chosen: list[int], buttons: list[Button]) -> Section:
    """Those ticked come first, so that none is overlooked in a long course."""
    others = [other for other in np.flatnonzero(scene.domain.listed).tolist() if other not in {resource, *chosen}]
    options = _options(scene, [*chosen, *others])
    for option in options[: len(chosen)]:
        option.chosen = True
    field = Field("resources[]", say(f"{kind}_label"), choices=Choices("checkbox", options))
    return Section(
        heading=say(f"{kind}_of", title=scene.names.title(resource)),
        intro=say(f"{kind}_intro"),
        forms=[Form(buttons, [field], [Hidden("resource", scene.domain.ids[resource])])],
        links=[Link(say("back"), address("controls"))],
    )


def _resource_menu(scene: Scene, label: Value) -> Field:
    options = _options(scene, np.flatnonzero(scene.domain.listed).tolist())
    return Field("resource", label, menu=[Option("", say("choose_activity")), *options])


def _options(scene: Scene, resources: Iterable[int]) -> list[Option]:
    domain = scene.domain
    return [Option(domain.ids[r], scene.names.title(r), hint=domain.resources[r].section_title) for r in resources]
