"""The charts' geometry, so that no template or host has to compute any."""

import math
import zlib
from collections.abc import Iterable, Sequence
from itertools import pairwise

from waypost_schemas.report_view import Column, Columns, Marker, Value

Point = tuple[float, float]

_MAP_LEFT, _MAP_TOP, _MAP_WIDTH, _MAP_HEIGHT = 44, 20, 455, 336  # inside the frame in map.mustache
_SPREAD = 15


def _polygon(corners: int, turn: float = 0, radius: float = 1, inner: float = 1) -> list[Point]:
    """A regular polygon with a corner at the top; with a smaller `inner`, every other corner is drawn in."""
    angles = [2 * math.pi * (corner / corners + turn) for corner in range(corners)]
    radii = [radius * (inner if corner % 2 else 1) for corner in range(corners)]
    return [(r * math.sin(angle), -r * math.cos(angle)) for r, angle in zip(radii, angles, strict=True)]


_SHAPES = [
    _polygon(10),  # as good as a circle
    _polygon(3, radius=1.3),
    _polygon(4, turn=1 / 8, radius=1.2),
    _polygon(4, radius=1.25),
    _polygon(3, turn=1 / 2, radius=1.3),
    _polygon(10, radius=1.35, inner=0.45),
    _polygon(3, turn=1 / 4, radius=1.3),
    _polygon(8, radius=1.35, inner=0.4),
]
_CROSS = _polygon(8, turn=1 / 8, radius=1.4, inner=0.25)


def marker(style: int | None, points: Iterable[Point] = ((6, 6),), size: float = 4.6) -> Marker:
    """The nth group's shape, or for None the outliers', drawn at each point. By default, once, as a legend."""
    shape = _CROSS if style is None else _SHAPES[style % len(_SHAPES)]
    corners = [(round(x * size, 1), round(y * size, 1)) for x, y in shape]
    sides = pairwise(corners)
    outline = "l" + " ".join(f"{x - last_x:.1f} {y - last_y:.1f}" for (last_x, last_y), (x, y) in sides) + "z"
    first_x, first_y = corners[0]
    path = "".join(f"M{x + first_x:.1f} {y + first_y:.1f}{outline}" for x, y in points)
    return Marker("none" if style is None else str(style % len(_SHAPES)), path)


def marker_size(learners: int) -> float:
    return min(6, max(2.2, 16 / max(learners, 1) ** 0.27))


def on_map(learner: str, position: Point) -> Point:
    """Many learners share a position, so each is nudged off it, always by the same amount."""
    nudge_x, nudge_y = ((byte / 255 - 0.5) * _SPREAD for byte in zlib.crc32(learner.encode()).to_bytes(4)[:2])
    x, y = _MAP_LEFT + position[0] * _MAP_WIDTH, _MAP_TOP + (1 - position[1]) * _MAP_HEIGHT
    return round(x + nudge_x, 1), round(y + nudge_y, 1)


def column_chart(values: Sequence[int], labels: Sequence[Value], summary: Value) -> Columns:
    columns = _columns(values, labels, max(values), step=min(104, 520 // max(len(values), 1)), base=150, reach=130)
    return Columns(520, 174, 150, columns, summary)


def sparkline(values: Sequence[int], top: int, summary: Value) -> Columns:
    return Columns(10 * len(values), 19, 18, _columns(values, [""] * len(values), top, 10, 18, 18), summary)


def _columns(
    values: Sequence[int], labels: Sequence[Value], top: int, step: int, base: int, reach: int
) -> list[Column]:
    columns = []
    for place, (value, label) in enumerate(zip(values, labels, strict=True)):
        height, middle, width = round(reach * min(value / max(top, 1), 1), 1), (place + 0.5) * step, round(0.7 * step)
        columns.append(Column(middle - width / 2, round(base - height, 1), width, height, middle, value, label))
    return columns
