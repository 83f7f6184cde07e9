"""Every command and every route, on a class of 20, on OULAD's largest run, and on ten times that.

    python -m benchmarks.interfaces [class] [largest] [tenfold] [--only REGEX] [--keep FOLDER]

It gives CPU seconds, seconds by the clock and peak MB, on SQLite. A route's are the server's. "Holds up" is the longest
that a student of the same course waits for a recommendation during that request. It stops at once if the product has a
command or route that it does not time. Linux only. `tenfold` needs 10 GB of disk; --keep saves its import next time.
"""

import argparse
import contextlib
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.common import serving
from benchmarks.interfaces.asking import Server, Timing
from benchmarks.interfaces.commands import COMMANDS
from benchmarks.interfaces.courses import SIZES, Site
from benchmarks.interfaces.coverage import untimed
from benchmarks.interfaces.routes import API, STUDENT, TEACHER


def timings(site: Site, only: re.Pattern[str]) -> Iterator[tuple[str, Timing]]:
    for command in COMMANDS:
        if only.search(command.label):
            yield command.label, Timing(command.measure(site))
    for name, routes in (("serve", API), ("report", TEACHER), ("demo", STUDENT)):
        if chosen := [route for route in routes if only.search(route.label)]:
            with contextlib.ExitStack() as stack:
                server = Server(site, name, stack)
                yield from ((route.label, server.time(route)) for route in chosen)


def compile_loops(folder: Path) -> None:
    """An installation's first training and first start compile, which no later one does."""
    site = Site(folder, SIZES["class"]())
    site.restore()
    with serving(site.env):
        pass


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sizes", nargs="*", default=list(SIZES))
    parser.add_argument("--only", type=re.compile, default="", help="of the labels, such as 'waypost export|/v1/'")
    parser.add_argument("--keep", type=Path, help="where to keep the imported and the trained databases")
    options = parser.parse_args()
    if missing := untimed():
        sys.exit(f"These are not timed: {', '.join(sorted(missing))}")
    with tempfile.TemporaryDirectory() as folder:
        compile_loops(Path(folder, "first"))
        for size in options.sizes:
            site = Site((options.keep or Path(folder)).absolute() / size, SIZES[size]())
            timelines = site.run.timelines.values()
            print(f"\n{size}: {len(timelines):,} learners, {sum(map(len, timelines)):,} records")
            print(f"{'':62} {'CPU s':>9} {'clock s':>9} {'MB':>6} {'holds up':>9}")
            for label, (cost, held_up) in timings(site, options.only):
                wait = "" if held_up is None else f"{held_up:9.3f}"
                print(f"{label:62} {cost.cpu:9.4f} {cost.seconds:9.4f} {cost.megabytes:6.0f} {wait}", flush=True)
            site.empty()


if __name__ == "__main__":
    main()
