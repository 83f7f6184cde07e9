"""An evaluation as tables of text, which the terminal and the page both show."""

from collections.abc import Iterator
from dataclasses import dataclass

from waypost_engine.evaluation.results import ABLATION, REFERENCE, Comparison, CourseResult, Estimate

CAUTION = "Predicting what learners open, offline, does not show that recommending it helps them learn."


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]


def _with_interval(figure: Estimate, sign: str = "") -> str:
    return f"{figure.value:{sign}.3f} ({figure.low:{sign}.3f} to {figure.high:{sign}.3f})"


def _gap(name: str, measures: dict[str, Estimate]) -> str:
    return _with_interval(measures["gap"], "+") if name != REFERENCE and "gap" in measures else ""


def _verdict(gap: Estimate) -> str:
    if gap.low == gap.high == 0:
        return "changes nothing"
    return "helps" if gap.high < 0 else "hurts" if gap.low > 0 else "no effect shown"


def _methods(title: str, comparison: Comparison, lead: tuple[str, str], others: dict[str, str]) -> Table:
    rows = [
        [
            name,
            _with_interval(measures[lead[1]]),
            _gap(name, measures),
            *(f"{measures[key].value:.3f}" for key in others.values()),
            f"{measures['query_ms'].value:.2f}",
            f"{comparison.fit_seconds[name]:.2f}",
        ]
        for name, measures in comparison.methods.items()
        if not name.startswith(ABLATION)
    ]
    return Table(title, ["Method", lead[0], "Against Waypost", *others, "Query ms", "Fit s"], rows)


def ranking_tables(ranking: Comparison, k: int) -> Iterator[Table]:
    columns = {name: f"{name.lower()}@{k}" for name in ("Accuracy", "Precision", "Recall", "F1", "Coverage")}
    title = f"Next resources, lists of {k}: {ranking.cases:,} queries, {ranking.learners:,} learners"
    yield _methods(title, ranking, (f"NDCG@{k}", f"ndcg@{k}"), columns | {"Ranking score": "ranking_score"})
    dropped = [
        [name.removeprefix(ABLATION), f"{each[f'ndcg@{k}'].value:.3f}", _gap(name, each), _verdict(each["gap"])]
        for name, each in ranking.methods.items()
        if name.startswith(ABLATION)
    ]
    if dropped:
        yield Table("Waypost with one signal dropped", ["Signal", f"NDCG@{k}", "Change", "The signal"], dropped)


def _by_learners(title: str, classes: list[Comparison], measure: str) -> Table:
    rows = [[name, *(f"{each.methods[name][measure].value:.3f}" for each in classes)] for name in classes[0].methods]
    return Table(title, ["Method", *(f"{each.learners:,}" for each in classes)], rows)


def course_tables(course: CourseResult, k: int) -> Iterator[Table]:
    if ranking := course.ranking:
        yield from ranking_tables(ranking, k)
        if course.ranking_by_learners:
            yield _by_learners(f"NDCG@{k} by number of learners", [*course.ranking_by_learners, ranking], f"ndcg@{k}")
    if ratings := course.ratings:
        title = f"Ratings or marks: {ratings.cases:,} predictions, {ratings.learners:,} learners"
        yield _methods(
            title, ratings, ("MAE", "mae"), {"MAE / scale": "mae_share", "RMSE": "rmse", "Accuracy": "accuracy"}
        )
        if course.ratings_by_learners:
            yield _by_learners("MAE by number of learners", [*course.ratings_by_learners, ratings], "mae")
