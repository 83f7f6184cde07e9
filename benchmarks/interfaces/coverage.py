"""Holds the benchmark to the commands and routes that the product has."""

from collections.abc import Iterator
from typing import Any

import typer.main

from benchmarks.interfaces.commands import COMMANDS
from benchmarks.interfaces.routes import API, STUDENT, TEACHER
from waypost import cli
from waypost.demo import student, teacher
from waypost_api.app import create_app


def _commands(group: Any) -> Iterator[str]:
    for name, command in group.commands.items():
        yield from (f"{name} {inner}" for inner in _commands(command)) if hasattr(command, "commands") else [name]


def offered() -> set[str]:
    """Less OPTIONS, which the framework adds to every path and answers itself."""
    app = create_app(None, [*student.routes, *teacher.teacher_routes(teacher.Classroom("", ""))])
    routes = {f"{method} {route.path_format}" for route in app.routes for method in route.methods - {"OPTIONS"}}
    return {*_commands(typer.main.get_command(cli.app)), *routes}


def untimed() -> set[str]:
    return offered() - {step.name for step in (*COMMANDS, *API, *TEACHER, *STUDENT)}
