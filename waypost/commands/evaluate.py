"""`waypost evaluate`: compare Waypost with other methods on real courses."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from waypost_schemas.errors import Invalid

if TYPE_CHECKING:
    from waypost_engine.evaluation.results import Evaluation
    from waypost_engine.evaluation.study import Subject
    from waypost_engine.evaluation.tables import Table

_TABLE_WIDTH = 200


def evaluate(
    data: Annotated[
        Path | None,
        typer.Argument(exists=True, help="A CSV of events or ratings, or OULAD's folder. By default, your own courses"),
    ] = None,
    course: Annotated[list[str] | None, typer.Option(help="Only this one: its IRI, or as in DDD-2014B")] = None,
    tenant: Annotated[str, typer.Option(help="Whose courses")] = "default",
    output: Annotated[Path, typer.Option(file_okay=False, help="The folder for results.json and report.html")] = Path(
        "waypost-evaluation"
    ),
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not tables")] = False,
    quick: Annotated[bool, typer.Option("--quick", help="Leave out dropped signals and smaller classes")] = False,
    method: Annotated[list[str] | None, typer.Option(help="Compare Waypost with only this one")] = None,
    length: Annotated[int, typer.Option(min=1, max=25, help="Of the lists in the tables")] = 5,
    windows: Annotated[int, typer.Option(min=1, max=50, help="How many times to train and then test")] = 4,
    window_days: Annotated[float | None, typer.Option(min=0.001, max=3650, help="By default, to suit the data")] = None,
    learners: Annotated[
        list[int] | None, typer.Option(min=2, help="A class size to try. By default 20, 50 and 250")
    ] = None,
    folds: Annotated[int | None, typer.Option(min=2, max=20, help="Split ratings at random, not by time")] = None,
    column: Annotated[
        list[str] | None, typer.Option(metavar="ROLE=HEADER", help="As in learner=Name, or learner=1 without a header")
    ] = None,
    date_order: Annotated[Literal["dmy", "mdy", "ymd"] | None, typer.Option(help="Where dates leave a doubt")] = None,
) -> None:
    """Replay courses in time, and compare Waypost with the papers' methods and baselines. It changes nothing stored."""
    import msgspec
    from rich.console import Console

    from waypost_engine.evaluation import tables
    from waypost_engine.evaluation.study import Plan, Study, choose_methods

    sizes = learners or (() if quick else Plan.class_sizes)
    plan = Plan(length, windows, window_days, sizes, folds, choose_methods(method or ()), ablations=not quick)
    progress = Console(stderr=True, markup=False, highlight=False)
    status = progress.status("Reading")
    study = Study(plan, lambda doing: status.update(progress.render_str(doing)))
    for subject in _subjects(data, course or [], tenant, column or [], date_order):
        _write(output, None)
        progress.print(f"Evaluating {subject.name}", soft_wrap=True)
        with status:
            result = study.add(subject)
        _write(output, study.evaluation)
        if not as_json:
            _show(result.name, result.notes, tables.course_tables(result, length))
    if as_json:
        print(msgspec.json.encode(study.evaluation).decode())
    elif mean := study.evaluation.mean:
        _show("Mean of the courses", [], tables.ranking_tables(mean, length))
    progress.print(f"{tables.CAUTION}\nWrote {output / 'results.json'} and {output / 'report.html'}", soft_wrap=True)


def _subjects(
    data: Path | None, courses: list[str], tenant: str, columns: list[str], date_order: str | None
) -> Iterator["Subject"]:
    from waypost.event_table import read_table
    from waypost.wiring import open_store
    from waypost_connector.sources.log_times import DateOrder
    from waypost_engine.evaluation import subjects

    if data is None:
        with open_store() as store:
            yield from subjects.from_store(store, tenant, courses)
    elif data.is_dir():
        yield from subjects.from_oulad(data, courses)
    elif not all("=" in column for column in columns):
        raise Invalid("--column takes ROLE=HEADER, as in learner=Name")
    else:
        given = {role.lower(): name for role, _, name in (column.partition("=") for column in columns)}
        table = read_table(data, given, DateOrder(date_order) if date_order else None)
        yield from subjects.from_table(table, data.name, courses)


def _write(folder: Path, evaluation: "Evaluation | None") -> None:
    """With nothing to write yet, it only makes the folder, so that a bad one fails before the work."""
    import msgspec

    from waypost_engine.evaluation.page import render

    try:
        folder.mkdir(parents=True, exist_ok=True)
        if evaluation:
            (folder / "results.json").write_bytes(msgspec.json.format(msgspec.json.encode(evaluation)))
            (folder / "report.html").write_text(render(evaluation), "utf-8")
    except OSError as error:
        raise Invalid(f"cannot write in {folder}: {error.strerror}") from None


def _show(name: str, notes: list[str], tables: Iterable["Table"]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    console = Console(markup=False, highlight=False, emoji=False, width=_TABLE_WIDTH)
    console.print("".join(filter(str.isprintable, name)), style="bold")
    for note in notes:
        console.print(note)
    for table in tables:
        columns = (Column(title, justify="right" if place else "left") for place, title in enumerate(table.header))
        shown = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for row in table.rows:
            shown.add_row(*row)
        console.print(f"\n{table.title}", shown)
    console.print()
