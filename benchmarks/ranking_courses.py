"""Real courses as runs of views alone, with the windows on which they are scored."""

import numpy as np
import pandas as pd

from benchmarks.common import DATA_DIR
from waypost_engine.domain import Domain, Run
from waypost_engine.events import new_events
from waypost_schemas.catalogue import Catalogue, Resource

DAY = 86_400_000
SCORED_OULAD = ("AAA-2014J", "BBB-2014B", "DDD-2014B", "GGG-2014J")
MOODLE_LOGS = ("edify-1-F19", "edify-1-SP19", "edify-1-SP20", "edify-2-F17")
MARS = "mars-en"


def make_run(times, learners, resources, types, titles):
    """A run from its views. `resources` are indices into `types` and `titles`, which are in course order."""
    listed = [
        Resource(f"https://lms.example/mod/{kind}/view.php?id={number}", kind, title)
        for number, (kind, title) in enumerate(zip(types, titles, strict=True))
    ]
    course = "https://lms.example/course/view.php?id=2"
    order = np.lexsort([resources, times, learners])
    events = new_events(len(order))
    events["time"], events["resource"] = np.asarray(times)[order], np.asarray(resources)[order]
    keys, starts = np.unique(np.asarray(learners)[order], return_index=True)
    timelines = dict(zip(map(str, keys), np.split(events, starts[1:]), strict=False))
    return Run(Domain(course, Catalogue(course, listed)), timelines)


def unscored_oulad():
    names = sorted(path.stem for path in (DATA_DIR / "oulad" / "clicks").glob("*.parquet"))
    return [name for name in names if name not in SCORED_OULAD]


def load(name, mars=None):
    views, resources = _mars(mars) if name == MARS else _moodle_log(name) if name in MOODLE_LOGS else _oulad(name)
    resources = resources.sort_values("id")
    index = np.searchsorted(resources.id, views.id)
    return make_run(views.time.to_numpy(), views.learner.to_numpy(), index, resources.type, resources.title)


def scored_windows(name, run):
    """Days (for MARS, 30 days) spread from 30% to 90% of the first openings."""
    count, days = (3, 30) if name == MARS else (8, 1) if name in MOODLE_LOGS else (4, 1)
    return [(start, start + days * DAY) for start in _days_at(run, np.linspace(0.3, 0.9, count))]


def validation_windows(name, run):
    """Windows chosen in the same way, only more of them, that share no moment with a scored one."""
    count, days = (30, 30) if name == MARS else (400, 1) if name in MOODLE_LOGS else (14, 1)
    taken, windows = scored_windows(name, run), []
    for start in _days_at(run, np.linspace(0.24, 0.95, count)):
        window = start, start + days * DAY
        if all(window[1] <= other[0] or other[1] <= window[0] for other in taken + windows):
            windows.append(window)
    return windows


def _days_at(run, shares):
    firsts = [t["time"][np.unique(t["resource"], return_index=True)[1]] for t in run.timelines.values()]
    times = np.sort(np.concatenate(firsts))
    return sorted({int(times[int(share * len(times))]) // DAY * DAY for share in shares})


def _milliseconds(times):
    return (times - pd.Timestamp(0)) // pd.Timedelta("1ms")


def _oulad(name):
    module, term = name.split("-")
    clicks = pd.read_parquet(DATA_DIR / "oulad" / "clicks" / f"{name}.parquet")
    vle = pd.read_parquet(DATA_DIR / "oulad" / "vle.parquet")
    vle = vle[(vle.code_module == module) & (vle.code_presentation == term)]
    noon = _milliseconds(pd.Timestamp(int(term[:4]), {"B": 2, "J": 10}[term[4]], 1, 12))
    views = {"time": noon + clicks.date.astype("int64") * DAY, "learner": clicks.id_student, "id": clicks.id_site}
    resources = {"id": vle.id_site, "type": vle.activity_type, "title": vle.activity_type}
    return pd.DataFrame(views).astype("int64"), pd.DataFrame(resources).astype({"id": "int64"})


def _moodle_log(name):
    log = pd.read_csv(DATA_DIR / "moodle-logs" / f"{name}.csv", encoding="cp1252", encoding_errors="replace")
    log = log[log["Event name"] == "Course module viewed"]
    views = log.Description.str.extract(r"id '(?P<learner>\d+)'.* '(?P<type>\w+)' activity .*module id '(?P<id>\d+)'")
    views["time"] = _milliseconds(pd.to_datetime(log.Time, format="%d/%m/%y, %H:%M", errors="coerce"))
    views["title"] = log["Event context"].str.split(": ", n=1).str[-1]
    views = views.dropna().astype({"time": "int64", "learner": int, "id": int})
    return views, views.drop_duplicates("id")


def _mars(folder):
    items = pd.read_csv(folder / "items_en.csv")
    log = pd.read_csv(folder / "implicit_ratings_en.csv").query("item_id in @items.item_id")
    views = {"time": _milliseconds(pd.to_datetime(log.created_at)), "learner": log.user_id, "id": log.item_id}
    resources = {"id": items.item_id, "type": items.type, "title": items.name.fillna("Untitled")}
    return pd.DataFrame(views), pd.DataFrame(resources)
