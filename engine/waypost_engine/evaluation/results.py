"""What an evaluation finds, in the form that is written as JSON. It names no learner."""

from datetime import datetime

from msgspec import Struct

from waypost_engine.methods.network.types import History

REFERENCE = "Waypost"
ABLATION = "Waypost without "


class Estimate(Struct, frozen=True):
    """A figure with its 95% bootstrap interval."""

    value: float
    low: float
    high: float


class Comparison(Struct):
    """Methods measured on the same cases."""

    learners: int
    cases: int
    methods: dict[str, dict[str, Estimate]]
    """By method, then by measure. `gap` is the paired difference from Waypost in NDCG, or in MAE."""
    fit_seconds: dict[str, float]
    """The median CPU time of one fit."""


class CourseResult(Struct):
    name: str
    resources: int
    windows: list[tuple[datetime, datetime]] = []
    ranking: Comparison | None = None
    ranking_by_learners: list[Comparison] = []
    ratings: Comparison | None = None
    ratings_by_learners: list[Comparison] = []
    network: History | None = None
    notes: list[str] = []


class Evaluation(Struct):
    list_length: int
    lengths: list[int]
    courses: list[CourseResult]
    mean: Comparison | None = None
    """Of the courses' rankings, where there are several, for the methods that ran on all."""
    format: int = 1
