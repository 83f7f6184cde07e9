"""What a command or a running process costs in time and memory. Linux only."""

import json
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from benchmarks.common import WAYPOST

# A child's peak memory starts at its parent's, so a small process stands between.
_MEASURE = """
import json, resource, subprocess, sys
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(json.dumps([used.ru_utime + used.ru_stime, used.ru_maxrss / 1024]))
sys.exit(status)
"""


class Cost(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float  # the peak of the largest process


def measured(env: Mapping[str, str], *arguments: object) -> Cost:
    """Run a `waypost` command, which must succeed."""
    command, began = [sys.executable, "-c", _MEASURE, *WAYPOST, *map(str, arguments)], time.perf_counter()
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"waypost {arguments[0]} exited {done.returncode}: {done.stderr[-2000:]}")
    return Cost(time.perf_counter() - began, *json.loads(done.stdout))


def cpu_seconds(pid: int) -> float:
    """Of all its threads so far. The clock's id is what clock_getcpuclockid(3) returns."""
    return time.clock_gettime(~pid << 3 | 2)


def peak_megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def forget_peak(pid: int) -> None:
    """Its peak starts again from its present size."""
    Path(f"/proc/{pid}/clear_refs").write_text("5")
