"""The block has words for all that the backend can say. This needs no Moodle."""

import re
import typing

from tests.moodle.site import BLOCK
from waypost_schemas.profile import HabitName
from waypost_schemas.reasons import WORDING

STRINGS = dict(re.findall(r"^\$string\['(.+?)'\] = '(.*)';$", (BLOCK / "lang/en/block_waypost.php").read_text(), re.M))


def test_every_reason_reads_as_the_backends_does():
    ours = {code: STRINGS.get(f"reason_{code}", "").replace("$a->", "").replace("\\'", "'") for code in WORDING}
    assert ours == WORDING


def test_every_habit_has_a_title_three_levels_and_two_ends():
    endings = ("", "_low", "_middle", "_high", "_0", "_1")
    assert {f"habit_{name}{ending}" for name in typing.get_args(HabitName) for ending in endings} <= STRINGS.keys()
