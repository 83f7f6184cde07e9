"""Reads the report's forms as changes to a course's controls, so that no host has to."""

from collections.abc import Mapping

import msgspec

from waypost_engine.domain import Domain
from waypost_engine.reporting.words import address
from waypost_schemas.control import (
    Change,
    MarkContacted,
    RenameGroup,
    SetLinks,
    SetMode,
    SetPrerequisites,
    SetRule,
)
from waypost_schemas.errors import Invalid
from waypost_schemas.report_requests import Outcome, Said, Submission


def read(form: Submission, domain: Domain) -> tuple[list[Change], Outcome]:
    """The changes that it asks for, and what to say once they are made. A form that is refused asks for none."""
    action, resource = form.action, form.fields.get("resource", "")
    if action in ("contacted", "uncontacted"):
        contacted = action == "contacted"
        marks: list[Change] = [MarkContacted(learner, contacted) for learner in form.learners]
        return (marks, Outcome("contacted" if contacted else "uncontacted")) if marks else _refusal("tick_first")
    if action in ("pin", "exclude", "unrule"):
        return _rule(form, domain)
    if form.viewer.controls != "all":
        return _refusal("not_allowed")
    if action == "mode":
        return [_convert(form.fields, SetMode)], Outcome("saved")
    if action == "rename":
        return [_convert(form.fields, RenameGroup)], Outcome("renamed")
    if action not in ("prerequisites", "links", "links_guess"):
        raise Invalid("the report has no such action")
    if resource not in domain.index:
        return _refusal("choose_first")
    ticked = [iri for iri in form.resources if iri in domain.index]
    change: Change = SetLinks(resource, ticked if action == "links" else None)
    if action == "prerequisites":
        change = SetPrerequisites(resource, ticked)
    return [change], Outcome("saved", then=address("controls"))


def _rule(form: Submission, domain: Domain) -> tuple[list[Change], Outcome]:
    kind, _, name = form.fields.get("audience", "").partition(":")
    own_group = form.viewer.controls == "lms_groups" and kind == "lms" and name in form.viewer.lms_groups
    if form.viewer.controls != "all" and not own_group:
        return _refusal("not_allowed")
    if form.fields.get("resource") not in domain.index:
        return _refusal("choose_first")
    if kind not in ("class", "cluster", "lms"):
        raise Invalid("a rule is for the class, or for one group")
    effect = None if form.action == "unrule" else form.action
    audience = {"cluster": {"cluster": name}, "lms": {"lms_group": name}}.get(kind, {})
    change = _convert({"resource": form.fields["resource"], "effect": effect, **audience}, SetRule)
    return [change], Outcome("saved")


def _convert(fields: Mapping[str, str | None], kind: type[Change]) -> Change:
    try:
        return msgspec.convert(fields, kind, strict=False)
    except msgspec.ValidationError as error:
        raise Invalid(str(error)) from None


def _refusal(why: Said) -> tuple[list[Change], Outcome]:
    return [], Outcome(why)
