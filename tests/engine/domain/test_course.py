import msgspec
import pytest

from tests.classroom import COURSE, IDS, SITE, START, agent, catalogue, iso
from waypost_engine.domain import Domain
from waypost_schemas.catalogue import Catalogue
from waypost_schemas.record import SeenResource


def domain(seen=(), **fields):
    return Domain(COURSE, msgspec.convert(catalogue(**fields), Catalogue), seen)


def test_learned_order_follows_module_numbers():
    iris = [f"{SITE}/mod/{kind}/view.php?id={n}" for kind, n in (("url", 2), ("h5pactivity", 9), ("book", 10))]
    learned = Domain(COURSE, None, [SeenResource(COURSE, iri) for iri in reversed(iris)])
    assert (learned.ids, learned.listed.all()) == (iris, True)


def test_a_removed_resource_keeps_an_index_but_is_not_listed():
    course = domain([SeenResource(COURSE, IDS["cells"], title="Old")], without=["cells"])
    assert (course.ids[-1], course.titles[-1], course.listed[-1], course.listed[:-1].all()) == (
        IDS["cells"],
        "Old",
        False,
        True,
    )


@pytest.mark.parametrize(
    "seen",
    [
        SeenResource(COURSE, IDS["cells"], title="Renamed in a statement"),
        SeenResource(COURSE, IDS["bioquiz"], "question:1", title="Another name"),
        SeenResource(COURSE, IDS["bioquiz"], "question:99"),
        SeenResource(COURSE, IDS["forum"], "discussion:2"),
        SeenResource(COURSE, "https://elsewhere.example/video"),
        SeenResource(COURSE, COURSE, title="Other"),
    ],
)
def test_covers_says_whether_a_rebuild_would_differ(seen):
    earlier = [SeenResource(COURSE, IDS["forum"], "discussion:1")]
    before, after = domain(earlier), domain([*earlier, seen])
    same = (before.resources, before.parts, before.title) == (after.resources, after.parts, after.title)
    assert before.covers(seen) == same


def test_who_is_enrolled():
    key = f"account {SITE} ".__add__
    staff = {"learner": agent(9), "role": "teacher"}
    course = domain(members=[staff, {"learner": agent(1), "role": "Student", "until": iso(START)}])
    assert [course.is_enrolled(key(n), at) for n, at in (("1", START - 1), ("1", START), ("2", 0), ("9", 0))] == [
        True,
        False,
        False,
        False,
    ]
    assert domain(members=[staff]).is_enrolled(key("2"), 0)
    assert domain().is_enrolled(key("9"), 0)


@pytest.mark.parametrize("step", [1, -1])
def test_someone_who_enrolled_again_is_enrolled(step):
    stays = [{"learner": agent(1), "until": iso(START - 9)}, {"learner": agent(1), "from": iso(START - 5)}]
    assert domain(members=stays[::step]).is_enrolled(f"account {SITE} 1", START)
