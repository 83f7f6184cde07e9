"""Two kinds of plot, as inline SVG that needs no script."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape

from waypost_engine.evaluation.results import REFERENCE, Estimate

WIDTH, HEIGHT = 420, 250
_COLOURS = ("#0b57d0", "#d55e00", "#009e73", "#b0578d", "#8a6d00", "#3a9bd5", "#444444")
_DASHES = ("none", "6 3", "2 3")

Point = tuple[float, Estimate]


@dataclass(frozen=True)
class Axis:
    """Maps values to pixels, between round numbers that take them all in."""

    ticks: list[float]
    start: float
    end: float

    @classmethod
    def over(cls, values: Sequence[float], start: float, end: float) -> "Axis":
        low, high = min(values), max(values)
        rough = (high - low or 1) / 5
        power = 10 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
        first = math.floor(low / step)
        return cls([n * step for n in range(first, max(math.ceil(high / step), first + 1) + 1)], start, end)

    def __call__(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(self.start + share * (self.end - self.start), 1)


def stroke(number: int) -> str:
    """The attributes of a series' line. Colour and dash together tell 21 apart."""
    dash = _DASHES[number // len(_COLOURS) % len(_DASHES)]
    return (
        f'stroke="{_COLOURS[number % len(_COLOURS)]}" stroke-dasharray="{dash}" stroke-width="{1.6 if number else 3}"'
    )


def _svg(title: str, height: float, parts: list[str]) -> str:
    return f'<svg viewBox="0 0 {WIDTH} {height}" role="img" aria-label="{escape(title)}">{"".join(parts)}</svg>'


def _text(x: float, y: float, anchor: str, text: object) -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(str(text))}</text>'


def _line(x1: float, y1: float, x2: float, y2: float, kind: str = "grid") -> str:
    return f'<line class="{kind}" x1="{x1}" y1="{y1}" x2="{x2}" y2="{y2}"/>'


def lines(title: str, across: str, series: Mapping[str, Sequence[Point]], *, spaced: bool = False) -> str:
    """One line a series, the first with its interval shaded. With `spaced`, the points stand evenly apart."""
    points = [point for each in series.values() for point in each]
    places = sorted({place for place, _ in points})
    band = next(iter(series.values()))
    y = Axis.over([0, *(figure.value for _, figure in points), *(figure.high for _, figure in band)], HEIGHT - 40, 10)
    scale = Axis([-0.2, len(places) - 0.8], 46, WIDTH - 14) if spaced else Axis.over(places, 46, WIDTH - 14)

    def x(place: float) -> float:
        return scale(places.index(place) if spaced else place)

    parts = [_line(46, y(tick), WIDTH - 14, y(tick)) + _text(40, y(tick) + 4, "end", f"{tick:g}") for tick in y.ticks]
    parts += [_text(x(tick), HEIGHT - 24, "middle", f"{tick:,g}") for tick in (places if spaced else scale.ticks)]
    parts.append(_text(WIDTH / 2 + 16, HEIGHT - 6, "middle", across))
    edge = [(place, figure.low) for place, figure in band] + [(place, figure.high) for place, figure in band][::-1]
    parts.append(f'<polygon class="band" points="{" ".join(f"{x(a)},{y(b)}" for a, b in edge)}"/>')
    for number, (name, each) in reversed(list(enumerate(series.items()))):
        path = " ".join(f"{x(place)},{y(figure.value)}" for place, figure in each)
        parts.append(f'<polyline fill="none" {stroke(number)} points="{path}"><title>{escape(name)}</title></polyline>')
    return _svg(title, HEIGHT, parts)


def intervals(title: str, figures: Mapping[str, Estimate]) -> str:
    """One row a method: a dot for its figure and a bar for its interval."""
    bottom = 17 * len(figures) + 6
    x = Axis.over([0, *(end for figure in figures.values() for end in (figure.low, figure.high))], 104, WIDTH - 20)
    parts = [
        _line(x(tick), 0, x(tick), bottom, "grid" if tick else "zero")
        + _text(x(tick), bottom + 14, "middle", f"{tick:g}")
        for tick in x.ticks
    ]
    for row, (name, figure) in enumerate(figures.items()):
        y, kind = 17 * row + 11, "own" if name == REFERENCE else "other"
        parts += [_text(96, y + 4, "end", name), _line(x(figure.low), y, x(figure.high), y, kind)]
        parts.append(
            f'<circle class="{kind}" cx="{x(figure.value)}" cy="{y}" r="3"><title>{figure.value:g}</title></circle>'
        )
    return _svg(title, bottom + 20, parts)
