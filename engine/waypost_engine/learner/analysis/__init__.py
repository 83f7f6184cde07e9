"""The hybrid recommender applied to a class: habits, groups, patterns, risk, preferences and trust."""

from waypost_engine.learner.analysis.classroom import HABITS, ClassAnalysis, Standing, habits
from waypost_engine.learner.analysis.fitting import fit_class_model, paths_at
from waypost_engine.learner.analysis.model import ClassModel, Group, GroupIdentities, Pattern
from waypost_engine.learner.analysis.opinions import Opinions, Trusted, preference, ratings
from waypost_engine.learner.analysis.paths import PathAdvice, PathIndex
from waypost_engine.learner.analysis.phrases import ENGLISH, Phrase

__all__ = [
    "ENGLISH",
    "HABITS",
    "ClassAnalysis",
    "ClassModel",
    "Group",
    "GroupIdentities",
    "Opinions",
    "PathAdvice",
    "PathIndex",
    "Pattern",
    "Phrase",
    "Standing",
    "Trusted",
    "fit_class_model",
    "habits",
    "paths_at",
    "preference",
    "ratings",
]
