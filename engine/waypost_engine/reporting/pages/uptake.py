"""Uptake: recommendations seen, followed and dismissed, by reason."""

from waypost_engine.reporting.pages.scene import Scene, table
from waypost_engine.reporting.uptake import WEEKS, Uptake, since, uptake
from waypost_engine.reporting.words import figure, gauge, percent, say
from waypost_schemas.reasons import WORDING
from waypost_schemas.report_view import Cell, Section, Tile, Value


def sections(scene: Scene) -> list[Section]:
    found = by_reason(scene)
    if not found:
        return [Section(heading=say("uptake"), empty=say("no_uptake", weeks=WEEKS))]
    seen, followed = sum(row.seen for row in found), sum(row.followed for row in found)
    tiles = [
        Tile(seen, say("tile_seen")),
        Tile(followed, say("tile_followed", share=percent(followed / seen if seen else None))),
        Tile(sum(row.dismissed + row.known for row in found), say("tile_dismissed")),
    ]
    rows = [
        [
            Cell(reason_name(row.reason_code)),
            figure(row.seen),
            figure(row.followed),
            gauge(row.followed / row.seen if row.seen else None),
            figure(row.dismissed),
            figure(row.known),
        ]
        for row in found
    ]
    heads = ["reason", "seen", "followed", "follow_rate", "dismissed", "known"]
    return [
        Section(heading=say("uptake"), intro=say("uptake_intro", weeks=WEEKS), tiles=tiles, tables=table(heads, rows))
    ]


def by_reason(scene: Scene) -> list[Uptake]:
    return uptake(scene.cohort, scene.impressions(since(scene.cohort)))


def reason_name(code: str) -> Value:
    return say(f"reason_{code}" if code in WORDING else "reason_other")
