import subprocess
import sys

import msgspec
import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer

from waypost_engine.application.text import TextIndex, TextModel, available, fit_text_model, fitting, why_no_network
from waypost_engine.application.text.words import pieces, words
from waypost_engine.domain import Domain, Run
from waypost_engine.events import new_events
from waypost_schemas.catalogue import Catalogue, Part, Resource

needs_torch = pytest.mark.skipif(not available(), reason="needs the neural extra")
SUBJECTS = ["algebra", "botany", "chemistry", "drawing", "economics", "french"]
QUESTION = Part("question:1", "Leaves", "Which botany lesson is this?")


def domain_of(*resources):
    resources = [Resource(f"r{i}", "page", r) if isinstance(r, str) else r for i, r in enumerate(resources)]
    return Domain("course", Catalogue("course", resources))


@pytest.mark.parametrize(
    ("titles", "question"),
    [
        (["The water cycle", "Photosynthesis in plants", "The cell"], "How does the PLANT photosynthesise?"),
        (["Les fractions", "Équations différentielles", "Les vecteurs"], "Resoudre l'equation differentielle"),
        (["Строение клетки", "Фотосинтез растений", "Генетика"], "Что нужно для фотосинтеза?"),
        (["细胞的结构", "植物的光合作用", "遗传学"], "光合作用需要什么？"),
        (["कोशिका की संरचना", "प्रकाश संश्लेषण", "आनुवंशिकी"], "संश्लेषण क्या है?"),
        (["بنية الخلية", "التمثيل الضوئي", "علم الوراثة"], "ما هو التمثيل الضوئي؟"),
        (["โครงสร้างเซลล์", "การสังเคราะห์แสง", "พันธุศาสตร์"], "พืชสังเคราะห์แสงอย่างไร"),
    ],
)
def test_a_question_finds_its_material_in_any_language(titles, question):
    match = TextIndex(domain_of(*titles)).match(question)
    assert match[1] > 0.15
    assert match[1] > 2 * max(match[0], match[2])


def test_words_keep_vowel_signs_and_part_from_digits():
    assert words("Week3: संश्लेषण &amp; Café_menu") == ["week", "3", "संश्लेषण", "cafe", "menu"]


def test_similarity_is_the_cosine_of_tf_idf_vectors():
    texts = ["linear algebra notes", "algebraic geometry", "notes week 2", "geometry quiz week 3"]
    counter = CountVectorizer(analyzer=lambda text: [f for w in text.split() for f in (f" {w}", *pieces(w))])
    counts = counter.fit_transform(texts).toarray()
    weighted = counts * np.log(5 / ((counts > 0).sum(axis=0) + 0.5))
    unit = weighted / np.linalg.norm(weighted, axis=1, keepdims=True)
    assert TextIndex(domain_of(*texts)).similarity([3, 0, 3]) == pytest.approx((unit @ unit.T)[[3, 0, 3]], abs=1e-5)


def test_the_last_chapter_of_a_long_book_is_read():
    chapters = [Part(f"chapter:{n}", text="filler " * 5000) for n in range(9)] + [Part("chapter:9", "Osmosis")]
    match = TextIndex(domain_of("Cells", Resource("book", parts=chapters))).match("osmosis")
    assert match[0] == 0 < match[1]


@pytest.mark.parametrize("titles", [[], [""], ["", "?!"]])
def test_no_text_matches_nothing(titles):
    index = TextIndex(domain_of(*titles))
    assert not index.informative
    assert index.match("anything").tolist() == index.affinity([]).tolist() == [0] * len(titles)
    assert index.similarity([]).shape == (0, len(titles))
    assert not index.similarity(range(len(titles))).any()


def test_the_latest_resource_counts_most():
    affinity = TextIndex(domain_of("algebra 1", "botany 2", "algebra 3", "botany 4")).affinity([0, 1])
    assert affinity[3] > affinity[2] > 0


def lessons():
    pages = [f"{subject} lesson {100 * s + n}" for s, subject in enumerate(SUBJECTS) for n in range(8)]
    return [*pages, Resource("quiz", "quiz", "Test", parts=[QUESTION])]


@pytest.fixture(scope="module")
def run():
    """Learners go from each subject to the next, which shares no word with it. Nobody opens a subject's last page."""
    rng = np.random.default_rng(0)
    timelines = {}
    for learner in range(150):
        timelines[f"l{learner}"] = events = new_events(6)
        events["time"] = learner * 10 + np.arange(6)
        events["resource"] = (rng.integers(6) + np.arange(6)) % 6 * 8 + rng.integers(7, size=6)
    return Run(domain_of(*lessons()), timelines)


@pytest.fixture(scope="module")
def model(run):
    return msgspec.msgpack.decode(msgspec.msgpack.encode(fit_text_model(run)), type=TextModel)


@needs_torch
def test_the_network_places_unopened_resources_where_tf_idf_cannot(run, model):
    unopened = np.arange(6) * 8 + 7

    def choices(index):
        return [index.affinity([8 * subject])[unopened].argmax() for subject in range(6)]

    assert choices(TextIndex(run.domain, model)) == [1, 2, 3, 4, 5, 0]
    assert choices(TextIndex(run.domain)) == [0, 1, 2, 3, 4, 5]


@needs_torch
def test_a_resource_added_after_training_is_placed_too(model):
    domain = domain_of(*lessons(), "botany extra", "french extra")
    affinity = TextIndex(domain, model).affinity([0])
    assert affinity[-2] > affinity[-1]


@needs_torch
def test_the_network_only_reorders_what_shares_words_with_a_question(run, model):
    text = f"{QUESTION.title}\n{QUESTION.text}"
    plain, blended = TextIndex(run.domain).match(text), TextIndex(run.domain, model).match(text)
    assert blended.max() == pytest.approx(plain.max())
    assert ((blended > 0) == (plain > 0)).all()
    assert (blended != plain).any()
    assert blended[:48].argmax() // 8 == SUBJECTS.index("botany")


@needs_torch
def test_the_model_depends_on_no_order_of_arrival_and_no_late_opening(run, model):
    altered = {learner: timeline.copy() for learner, timeline in reversed(run.timelines.items())}
    for timeline in altered.values():
        timeline["resource"][timeline["time"] >= model.trained_until] ^= 1
    assert fit_text_model(Run(run.domain, altered)) == model


@needs_torch
def test_serving_imports_neither_torch_nor_scikit_learn(model):
    script = """
import sys, msgspec
from waypost_engine.application.text import TextIndex, TextModel
from waypost_engine.domain import Domain
from waypost_schemas.catalogue import Catalogue, Resource
model = msgspec.msgpack.decode(sys.stdin.buffer.read(), type=TextModel)
index = TextIndex(Domain("c", Catalogue("c", [Resource("r0", title="algebra"), Resource("new", title="sums")])), model)
print(len(index.affinity([0])), len(index.match("sums")), {"torch", "sklearn"} & set(sys.modules))
"""
    done = subprocess.run([sys.executable, "-c", script], input=msgspec.msgpack.encode(model), capture_output=True)
    assert done.stdout.strip() == b"2 2 set()", done.stderr


def test_a_course_without_a_network_is_told_why(run, monkeypatch):
    monkeypatch.setattr(fitting, "available", lambda: True)
    assert why_no_network(run) is None
    assert "tell the resources apart" in why_no_network(Run(domain_of(*["page"] * 49), run.timelines))
    assert "fewer than 20 resources" in why_no_network(Run(run.domain, {}))
    assert "fewer than 200 openings" in why_no_network(Run(run.domain, dict(list(run.timelines.items())[:30])))
    monkeypatch.setattr(fitting, "available", lambda: False)
    assert "not installed" in why_no_network(run)
    assert fit_text_model(run) is None
