"""Reads the report's forms as changes to a course's controls, so that no host has to."""

from collections.abc import Mapping

import msgspec

from waypost_engine.domain import Domain
from waypost_engine.reporting.words import address
from waypost_schemas.control import Change, RenameGroup, SetLinks, SetMode, SetPrerequisites, SetRule
from waypost_schemas.errors import Invalid
from waypost_schemas.report_requests import Outcome, Submission


def read(form: Submission, domain: Domain) -> tuple[Change | None, Outcome]:
    """The change that it asks for, and what to say once that is made. A form that is refused asks for none."""
    action, resource = form.action, form.fields.get("resource", "")
    if action in ("pin", "exclude", "unrule"):
        return _rule(form, domain)
    if form.viewer.controls != "all":
        return None, Outcome("not_allowed")
    if action == "mode":
        return _convert(form.fields, SetMode), Outcome("saved")
    if action == "rename":
        return _convert(form.fields, RenameGroup), Outcome("renamed")
    if action not in ("prerequisites", "links", "links_guess"):
        raise Invalid("the report has no such action")
    if resource not in domain.index:
        return None, Outcome("choose_first")
    ticked, saved = [iri for iri in form.resources if iri in domain.index], Outcome("saved", address("controls"))
    if action == "prerequisites":
        return SetPrerequisites(resource, ticked), saved
    return SetLinks(resource, ticked if action == "links" else None), saved


def _rule(form: Submission, domain: Domain) -> tuple[Change | None, Outcome]:
    kind, _, name = form.fields.get("audience", "").partition(":")
    own_group = form.viewer.controls == "lms_groups" and kind == "lms" and name in form.viewer.lms_groups
    if form.viewer.controls != "all" and not own_group:
        return None, Outcome("not_allowed")
    if form.fields.get("resource") not in domain.index:
        return None, Outcome("choose_first")
    audiences: dict[str, dict[str, str]] = {"class": {}, "cluster": {"cluster": name}, "lms": {"lms_group": name}}
    if kind not in audiences:
        raise Invalid("a rule is for the class, or for one group")
    effect = None if form.action == "unrule" else form.action
    rule = {"resource": form.fields["resource"], "effect": effect, **audiences[kind]}
    return _convert(rule, SetRule), Outcome("saved")


def _convert(fields: Mapping[str, str | None], kind: type[Change]) -> Change:
    try:
        return msgspec.convert(fields, kind, strict=False)
    except msgspec.ValidationError as error:
        raise Invalid(str(error)) from None
