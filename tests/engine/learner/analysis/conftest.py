import pytest

from tests.engine.learner.analysis.classes import NOW, course
from waypost_engine.learner.analysis import ClassAnalysis, fit_class_model


@pytest.fixture(scope="session")
def trained():
    """A class of ninety with its model and identities."""
    run = course()
    return run, *fit_class_model(run, NOW)


@pytest.fixture
def analysis(trained):
    run, model, _ = trained
    return ClassAnalysis(run.domain, run.timelines, model)
