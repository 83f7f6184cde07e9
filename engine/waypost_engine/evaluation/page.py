"""An evaluation as one self-contained page of tables and plots."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.resources import files

import chevron

from waypost_engine.evaluation import plots, tables
from waypost_engine.evaluation.results import ABLATION, Comparison, CourseResult, Estimate, Evaluation
from waypost_engine.methods.network.types import History

_LIST_MEASURES = ("NDCG", "Accuracy", "Precision", "Recall", "F1", "Coverage")
_View = dict[str, object]


def render(evaluation: Evaluation) -> str:
    k, sections = evaluation.list_length, []
    if mean := evaluation.mean:
        groups = _ranking_groups(mean, evaluation.lengths, k)
        sections.append(_section("Mean of the courses", [], tables.ranking_tables(mean, k), groups))
    for course in evaluation.courses:
        groups = _course_groups(course, evaluation.lengths, k)
        sections.append(_section(course.name, course.notes, tables.course_tables(course, k), groups))
    numbered = [section | {"number": number} for number, section in enumerate(sections, 1)]
    view = {"sections": numbered, "several": len(sections) > 1, "caution": tables.CAUTION}
    return str(chevron.render(files(__package__).joinpath("page.mustache").read_text("utf-8"), view))


def _section(name: str, notes: list[str], shown: Iterable[tables.Table], groups: Iterable[_View]) -> _View:
    views = [
        {
            "title": table.title,
            "header": table.header,
            "rows": [{"label": row[0], "cells": [{"text": cell} for cell in row[1:]]} for row in table.rows],
        }
        for table in shown
    ]
    return {"name": name, "notes": notes, "tables": views, "groups": list(groups)}


def _group(title: str, figures: Mapping[str, str], legend: Iterable[str] = ()) -> _View:
    return {
        "title": title,
        "legend": [{"label": name, "stroke": plots.stroke(number)} for number, name in enumerate(legend)],
        "figures": [{"caption": caption, "svg": svg} for caption, svg in figures.items()],
    }


def _main(comparison: Comparison) -> dict[str, dict[str, Estimate]]:
    return {name: each for name, each in comparison.methods.items() if not name.startswith(ABLATION)}


def _intervals(comparison: Comparison, measures: Mapping[str, str]) -> dict[str, str]:
    return {
        title: plots.intervals(title, {name: each[key] for name, each in _main(comparison).items()})
        for title, key in measures.items()
    }


def _ranking_groups(ranking: Comparison, lengths: Sequence[int], k: int) -> Iterator[_View]:
    shown = {f"NDCG@{k}": f"ndcg@{k}", "Ranking score (lower is better)": "ranking_score", "CPU ms a query": "query_ms"}
    figures, methods = _intervals(ranking, shown), _main(ranking)
    if dropped := {
        name.removeprefix(ABLATION): each["gap"] for name, each in ranking.methods.items() if name not in methods
    }:
        title = f"Change in NDCG@{k} without each signal"
        figures[title] = plots.intervals(title, dropped)
    yield _group("Next resources", figures)
    by_length = {
        title: plots.lines(
            title,
            "List length",
            {name: [(n, each[f"{title.lower()}@{n}"]) for n in lengths] for name, each in methods.items()},
        )
        for title in _LIST_MEASURES
    }
    yield _group("By list length", by_length, methods)


def _by_learners(title: str, classes: Sequence[Comparison], measures: Mapping[str, str]) -> _View:
    names = list(classes[0].methods)
    figures = {
        caption: plots.lines(
            caption,
            "Learners",
            {name: [(each.learners, each.methods[name][key]) for each in classes] for name in names},
            spaced=True,
        )
        for caption, key in measures.items()
    }
    return _group(title, figures, names)


def _course_groups(course: CourseResult, lengths: Sequence[int], k: int) -> Iterator[_View]:
    if course.ranking:
        yield from _ranking_groups(course.ranking, lengths, k)
        if course.ranking_by_learners:
            shown = {f"{name}@{k}": f"{name.lower()}@{k}" for name in ("NDCG", "Accuracy")} | {
                "CPU ms a query": "query_ms"
            }
            yield _by_learners(
                "Next resources by number of learners", [*course.ranking_by_learners, course.ranking], shown
            )
    if course.ratings:
        shown = {"MAE (lower is better)": "mae", "Accuracy": "accuracy"}
        yield _group("Ratings or marks", _intervals(course.ratings, shown))
        if course.ratings_by_learners:
            yield _by_learners(
                "Ratings or marks by number of learners", [*course.ratings_by_learners, course.ratings], shown
            )
    if course.network:
        yield _network(course.network)


def _network(history: History) -> _View:
    def curve(name: str) -> list[plots.Point]:
        return [(number, Estimate(*[getattr(epoch, name)] * 3)) for number, epoch in enumerate(history.epochs)]

    sides = {"Held-out resources": "validation", "Training": "train"}
    figures = {
        title: plots.lines(title, "Epoch", {name: curve(f"{side}_{key}") for name, side in sides.items()})
        for title, key in {"Loss": "loss", "Balanced accuracy": "accuracy"}.items()
    }
    confusion = [
        {"label": label, "cells": [_cell(count, sum(row)) for count in row]}
        for label, row in zip(("Not opened", "Opened"), history.confusion, strict=True)
    ]
    title = f"The text network before the last window, kept at epoch {history.best}"
    return _group(title, figures, sides) | {"confusion": {"rows": confusion}}


def _cell(count: int, total: int) -> _View:
    share = count / max(total, 1)
    return {"count": f"{count:,}", "share": f"{share:.0%}", "shade": f"{share / 2:.2f}"}
