"""Everything about one learner: what the store holds, and what the engine infers from it."""

from waypost_engine.service import Engine
from waypost_schemas.agent import learner_key
from waypost_schemas.clock import now
from waypost_schemas.privacy import ExportRequest, LearnerExport
from waypost_schemas.recommendation import LearnerQuery


def disclose(engine: Engine, tenant: str, request: ExportRequest) -> LearnerExport:
    learner, at = learner_key(request.learner), now()
    export = engine.store.privacy.export(tenant, learner, request.course)
    for held in export.courses:
        with engine.study(tenant, held.course) as state:
            standing = None if learner in state.excluded else state.analysis.standings(at, {learner}).get(learner)
            if standing is None:
                continue
            names = {group.id: group.name for group in state.analysis.groups()} | state.controls.group_names
            held.group = None if standing.group is None else names.get(standing.group)
            if request.risk and state.domain.catalogue.risk:
                held.risk, held.causes = standing.risk, [cause.text for cause in standing.causes]
        held.profile = engine.profile(tenant, LearnerQuery(course=held.course, learner=request.learner))
    return export
