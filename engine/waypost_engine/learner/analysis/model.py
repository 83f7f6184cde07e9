"""What training leaves for serving. Resources are named by IRI, and no learner is named at all."""

from typing import Literal

from msgspec import Struct

from waypost_engine.arrays import Packed
from waypost_engine.learner.analysis.phrases import Phrase

SecondAxis = Literal["results", "trend"]


class Group(Struct, frozen=True):
    """Learners who work alike. `name` is the English of `traits`, and `centre` is on the map."""

    id: int
    name: str
    traits: tuple[Phrase, ...]
    centre: tuple[float, float]


class Scale(Struct, frozen=True):
    """The class's quantiles at one moment, against which a learner's measures become percentiles."""

    at: int
    activity: Packed
    second: Packed


class Grouping(Struct, frozen=True):
    """The groups, and the id of the one that holds each cell of the map's grid (0 for none)."""

    groups: list[Group]
    axis: SecondAxis
    scales: list[Scale]  # at the training's moment, then a week before
    cells: Packed
    setting: list[float]  # where MASO ended, for the next training to start from
    stable: bool


class Pattern(Struct, frozen=True):
    """Resources that a group's members tend to open in this order; those in one step, together."""

    group: int | None  # None: the whole class
    steps: tuple[tuple[str, ...], ...]
    learners: int
    share: float
    merit: float | None  # of those who began it: the share of who do well that followed, less that of the rest
    goes_with_success: bool


class Rule(Struct, frozen=True, array_like=True):
    """A pattern as advice: of those who took its first steps, `confidence` went on to the last."""

    pattern: Pattern
    confidence: float


class RiskModel(Struct, frozen=True):
    """A logistic model over `risk.SIGNS`, and the ETSVM's direction over `risk.HABITS` that feeds it."""

    weights: list[float]
    intercept: float
    boundary: list[float]
    examples: int  # the final results it was fitted to


class ClassModel(Struct, frozen=True):
    """One training's findings about a class."""

    began: int | None  # None while nobody had come
    grouping: Grouping | None
    no_groups: Phrase | None  # why there is no grouping
    patterns: list[Pattern]
    rules: list[Rule]
    risk: RiskModel


class GroupIdentities(Struct, frozen=True):
    """Where each group last lay. It keeps ids, and so a teacher's names and pins, when a model is replaced or lost."""

    axis: SecondAxis = "results"
    cells: list[int] = []  # as Grouping.cells, flat
    next_id: int = 1
    version: int = 1
