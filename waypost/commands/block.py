"""`waypost block`: the Moodle plugin that ships inside the wheel."""

import zipfile
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from waypost_schemas.errors import Invalid

app = typer.Typer(help="The Moodle block.", no_args_is_help=True)


@app.command("zip")
def zip_block(
    output: Annotated[Path, typer.Argument(dir_okay=False, help="The file to write.")] = Path("block_waypost.zip"),
) -> None:
    """Write the zip that Moodle installs, under Site administration > Plugins > Install plugins."""
    spec = find_spec("block_waypost")
    assert spec and spec.submodule_search_locations
    source = Path(next(iter(spec.submodule_search_locations)))
    files = sorted(path for path in source.rglob("*") if path.is_file() and path.suffix != ".zip")
    try:
        with zipfile.ZipFile(output, "w") as archive:
            for path in files:
                # Moodle names the plugin after the top folder. ZipInfo's fixed date makes the zip reproducible.
                entry = zipfile.ZipInfo(f"waypost/{path.relative_to(source).as_posix()}")
                entry.external_attr = 0o100644 << 16
                archive.writestr(entry, path.read_bytes(), zipfile.ZIP_DEFLATED)
    except OSError as error:
        raise Invalid(f"cannot write {output}: {error.strerror}") from error
    typer.echo(output)
