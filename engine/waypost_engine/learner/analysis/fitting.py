"""Training the class model. The solvers are imported on use, so that serving never loads them."""

from collections.abc import Iterable

from waypost_engine.domain import NEVER, Run
from waypost_engine.learner.analysis import risk
from waypost_engine.learner.analysis.measures import beginning, latest
from waypost_engine.learner.analysis.model import ClassModel, GroupIdentities, Grouping
from waypost_engine.learner.analysis.paths import PathIndex
from waypost_engine.learner.analysis.phrases import phrase


def fit_class_model(
    run: Run,
    at: int,
    previous: ClassModel | None = None,
    identities: GroupIdentities | None = None,
    past: Iterable[Run] = (),
    *,
    plain: bool = False,
) -> tuple[ClassModel, GroupIdentities]:
    """Find the groups, patterns and risk model from the events up to `at`. The same input gives the same model.

    `past` holds finished runs, the most relevant first, and only the first few are read. `plain`
    is the paper's DSHR baseline: one untuned DBSCAN pair and a plain SVM.
    """
    from waypost_engine.learner.analysis.groups import fit_groups
    from waypost_engine.learner.analysis.patterns import fit_patterns
    from waypost_engine.learner.analysis.risk_training import fit_risk

    identities = identities or GroupIdentities()
    # A class that has stopped is described as it last was, not as a class of absentees.
    last = max((latest(timeline, at) for timeline in run.timelines.values()), default=-NEVER)
    if last == -NEVER:
        return ClassModel(None, None, phrase("too_new"), [], [], risk.DEFAULT), identities
    began = beginning(run, at)
    found, identities = fit_groups(run, last, began, previous.grouping if previous else None, identities, plain=plain)
    grouping, no_groups = (found, None) if isinstance(found, Grouping) else (None, found)
    shown, rules = fit_patterns(run, last, began, grouping, plain=plain)
    risk_model = fit_risk(run, last, began, past, plain=plain) if run.domain.catalogue.risk else risk.DEFAULT
    return ClassModel(began, grouping, no_groups, shown, rules, risk_model), identities


def paths_at(run: Run, model: ClassModel | None, at: int) -> PathIndex:
    """The patterns as they would have been mined just before `at`, for replaying history without hindsight."""
    from waypost_engine.learner.analysis.patterns import fit_patterns

    if model is None or model.began is None:
        return PathIndex(run.domain, [])
    return PathIndex(run.domain, fit_patterns(run, at - 1, model.began, model.grouping).rules)
