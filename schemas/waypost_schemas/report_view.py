"""The instructor's report as pages: what the block's templates render, in Moodle and in Python alike.

A view holds no sentence, name, date or address. It holds slots, which the host that shows it replaces with text.
Every field is always sent, because Mustache would look for a missing one in the enclosing object.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from waypost_schemas.agent import Agent

TimeStyle = Literal["day", "date", "moment", "iso"]


class Slot(Struct, tag_field="slot"):
    """Something that only the host can put into words."""


class Say(Slot, tag="string"):
    """A language string, with the values of its placeholders."""

    key: str
    a: "dict[str, Value]" = {}


class NameOf(Slot, tag="name"):
    learner: Agent


class IdsOf(Slot, tag="ids"):
    """The host's own ids for these learners, joined by commas."""

    learners: list[Agent]


class When(Slot, tag="time"):
    time: Annotated[int, Meta(description="Seconds since 1970")]
    style: TimeStyle = "date"


class Address(Slot, tag="address"):
    """The report's own address, with this query."""

    query: "dict[str, Value]"


class Opening(Slot, tag="resource"):
    """Where to open a resource. Empty if the host cannot show it."""

    resource: str


class Searched(Slot, tag="search"):
    """The name that the teacher searched for, which the backend is not told."""


class Why(Slot, tag="reason"):
    """A recommendation's reason, as the learner reads it. The fields are those of its Item."""

    reason: str
    reason_code: str
    reason_params: dict[str, str | int]


Value = str | int | Say | NameOf | IdsOf | When | Address | Opening | Searched | Why


class Link(Struct):
    text: Value
    href: Value = ""
    current: bool = False


class Marker(Struct):
    """A group's sign, which differs from the others in shape as well as colour. It fits a square of 12."""

    tone: str
    d: str


class Column(Struct):
    x: float
    y: float
    width: float
    height: float
    middle: float
    value: int
    label: Value = ""


class Columns(Struct):
    """A column chart. `summary` gives its numbers as text."""

    width: int
    height: int
    base: float
    columns: list[Column]
    summary: Value


class Dot(Struct):
    x: float
    y: float
    text: Value


class Map(Struct):
    """The class on two axes. Each series is one SVG path, however many learners it draws."""

    series: list[Marker]
    centres: list[Dot]
    people: Annotated[list[Dot], Meta(description="In a small class, whose each point is")]
    left: Value
    right: Value
    bottom: Value
    top: Value
    summary: Value


class Scale(Struct):
    """A habit between two poles, beside the class's mean. Places are percentages."""

    low: Value
    high: Value
    own: int
    usual: int
    summary: Value


class Bar(Struct):
    percent: int


class Option(Struct):
    value: Value
    text: Value
    chosen: bool = False
    hint: Value = ""


class Choices(Struct):
    control: Literal["radio", "checkbox"]
    options: list[Option]


class Entry(Struct):
    control: Literal["text", "search"]
    value: Value = ""


class Field(Struct):
    """One of `menu`, `choices` and `entry` is set."""

    name: str
    label: Value
    menu: list[Option] = []
    choices: Choices | None = None
    entry: Entry | None = None


class Hidden(Struct):
    name: str
    value: Value


class Button(Struct):
    action: str
    text: Value
    label: Annotated[Value, Meta(description="Its full name, where the text alone would be ambiguous")] = ""


class Form(Struct):
    """It posts to the page's own address; a query asks for another page and changes nothing."""

    buttons: list[Button]
    fields: list[Field] = []
    hidden: list[Hidden] = []
    query: bool = False


class Cell(Struct):
    text: Value = ""
    href: Value = ""
    lines: list[Link] = []
    tone: str = ""
    marker: Marker | None = None
    bar: Bar | None = None
    spark: Columns | None = None
    form: Form | None = None


class Row(Struct):
    head: Cell
    cells: list[Cell]
    tick: Annotated[Value, Meta(description="In a table with a selection, the value of its checkbox")] = ""


class Table(Struct):
    heads: list[Value]
    rows: list[Row]
    selection: Annotated[Form | None, Meta(description="What can be done with the ticked rows")] = None


class Mark(Struct):
    sign: str
    tone: str
    text: Value


class GridRow(Struct):
    head: Link
    marks: list[Mark]
    last: Value


class Grid(Struct):
    corner: Value
    last: Annotated[Value, Meta(description="The heading of the column of text that follows the marks")]
    heads: list[Value]
    rows: list[GridRow]
    legend: list[Mark]


class Step(Struct):
    resources: list[Link]


class Path(Struct):
    steps: list[Step]
    bar: Bar
    text: Value
    note: Value = ""


class Tile(Struct):
    value: Value
    text: Value
    href: Value = ""


class Section(Struct, kw_only=True):
    """A titled card. It shows those of its parts that are set, in the order of the fields."""

    heading: Value
    half: Annotated[bool, Meta(description="It may share its row with another")] = False
    marker: Marker | None = None
    intro: Value = ""
    filters: list[Link] = []
    search: Form | None = None
    tiles: list[Tile] = []
    points: list[Value] = []
    chart: Columns | None = None
    map: Map | None = None
    scales: list[Scale] = []
    paths: list[Path] = []
    grid: Grid | None = None
    tables: list[Table] = []
    people: list[Link] = []
    empty: Value = ""
    forms: list[Form] = []
    links: list[Link] = []


class Notice(Struct):
    text: Value
    refused: bool


class View(Struct, kw_only=True):
    course: Annotated[str, Meta(description="Its title")]
    heading: Value
    navigation: Annotated[Value, Meta(description="The tabs' accessible name")]
    tabs: list[Link]
    here: Annotated[Address, Meta(description="Where its forms post to")]
    freshness: list[Value]
    download: Link | None
    notice: Notice | None
    notes: Annotated[list[Value], Meta(description="What is missing or switched off")]
    headline: list[Tile]
    sections: list[Section]


class Sheet(Struct):
    """A table to download. The first row holds the headings."""

    rows: list[list[Value]]
