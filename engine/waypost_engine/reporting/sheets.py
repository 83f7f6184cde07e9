"""The report's tables in full, to download. Shares are whole percentages, so that a spreadsheet sees numbers."""

import numpy as np

from waypost_engine.reporting.pages.scene import Scene
from waypost_engine.reporting.pages.uptake import by_reason, reason_name
from waypost_engine.reporting.words import ids, listing, phrase, say, when
from waypost_schemas.agent import agent_of
from waypost_schemas.report_requests import SheetName
from waypost_schemas.report_view import NameOf, Sheet, Value

Line = dict[str, Value]


def sheet(scene: Scene, name: SheetName) -> Sheet:
    lines = {"learners": _learners, "material": _material, "uptake": _uptake}[name](scene)
    if not lines:
        return Sheet([[say("sheet_empty")]])
    return Sheet([[say(f"head_{head}") for head in lines[0]], *(list(line.values()) for line in lines)])


def _learners(scene: Scene) -> list[Line]:
    cohort, lines = scene.cohort, []
    for key in cohort.ranked:
        standing, group = cohort.standings[key], cohort.group_of(key)
        line: Line = {"learner": NameOf(agent_of(key)), "id": ids([key])}
        if cohort.shows_risk:
            line |= {
                "need": say(f"level_{cohort.level(key)}"),
                "risk_percent": _percent(standing.risk),
                "trend": say(f"sheet_trend_{cohort.trend(key)}"),
                "why": listing(phrase("cause", cause) for cause in standing.causes) if standing.causes else "",
            }
        line |= {
            "group": "" if group is None else scene.names.group(group),
            "last_seen": _time(standing.last_seen),
            "active_days": standing.active_days,
            "due": standing.due,
            "missed": standing.missed,
            "mark_percent": _percent(standing.score),
            "contacted": _time(scene.state.contacted.get(key)),
        }
        lines.append(line)
    return lines


def _material(scene: Scene) -> list[Line]:
    domain, usage = scene.domain, scene.cohort.usage
    return [
        {
            "activity": scene.names.title(r),
            "id": domain.ids[r],
            "section": domain.resources[r].section_title,
            "opened_by": int(usage.opened[r]),
            "mark_percent": _percent(usage.marks[r]),
            **{name: int(counts[r]) for name, counts in usage.stalls._asdict().items()},
        }
        for r in np.flatnonzero(domain.listed & ~domain.anonymous).tolist()
    ]


def _uptake(scene: Scene) -> list[Line]:
    return [
        {"reason": reason_name(code), "seen": seen, "followed": followed, "dismissed": dismissed, "known": known}
        for code, seen, followed, dismissed, known in by_reason(scene)
    ]


def _percent(share: float | None) -> Value:
    return "" if share is None or np.isnan(share) else round(100 * float(share))


def _time(time: int | None) -> Value:
    return "" if time is None else when(time, "iso")
