"""Loads the compiled loops before the first learner has to wait for them."""

import gc

from waypost_engine.domain import Domain
from waypost_engine.events import new_events
from waypost_engine.learner.profile import profile
from waypost_engine.state import CourseState
from waypost_schemas.agent import Agent, learner_key
from waypost_schemas.catalogue import Catalogue, Resource
from waypost_schemas.recommendation import RecommendationRequest
from waypost_schemas.record import Action


def warm_up() -> None:
    """Serve one made-up learner. numba compiles on an installation's first run, and reads its cache after that."""
    request = RecommendationRequest(course="warm-up", learner=Agent(openid="warm-up"))
    resources = [Resource(name, name, name, section="one") for name in ("page", "quiz", "url")]
    state = CourseState(Domain(request.course, Catalogue(request.course, resources)), {})
    state.recommend(request, 0)
    events = new_events(2)
    events["resource"], events["action"], events["score"][1] = (0, 1), (Action.VIEWED, Action.COMPLETED), 0
    state.monitor.observe(learner_key(request.learner), events)
    state.recommend(request, 1)
    profile(state.learner(request, 1))
    gc.freeze()  # the libraries' objects stay for good, and scanning them would pause requests
