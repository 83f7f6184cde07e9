import json
import re
from datetime import UTC, datetime
from xml.etree import ElementTree

import msgspec
import numpy as np
import pytest
from typer.testing import CliRunner

from waypost.cli import app
from waypost.event_table import read_table
from waypost_connector.sources.log_times import DateOrder
from waypost_engine.evaluation.contenders import ABLATIONS, METHODS
from waypost_engine.evaluation.page import render
from waypost_engine.evaluation.results import CourseResult, Evaluation
from waypost_engine.methods.network.types import Epoch, History
from waypost_schemas.errors import Invalid, NotFound

START = 1_700_000_000
MARCH_13 = 1_710_288_000_000


def views():
    """Learners work through the pages in order, each from a page of their own, one a day."""
    return [(n, n % 6 + day, START + day * 86_400 + n * 60) for n in range(24) for day in range(10)]


def evaluate(tmp_path, *arguments):
    arguments = ["evaluate", "--output", str(tmp_path / "out"), *map(str, arguments)]
    done = CliRunner().invoke(app, arguments, env={"WAYPOST_HOME": str(tmp_path)}, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout, msgspec.json.decode((tmp_path / "out" / "results.json").read_bytes(), type=Evaluation)


def test_a_csv_gives_every_method_as_a_table_json_and_a_page(tmp_path):
    rows = [f"<b>[/x],u{n},{page},Page {page},{time},{1 + page % 5}" for n, page, time in views()]
    (tmp_path / "log.csv").write_text("\n".join(["course,user,item,title,time,rating", *rows]))
    printed, found = evaluate(tmp_path, tmp_path / "log.csv", "--windows", 1, "--learners", 12)
    (course,) = found.courses
    assert course.ranking.methods.keys() == (METHODS | ABLATIONS).keys() - {"Network alone", "FCNN-CF"}
    assert any(note.startswith("No text network") for note in course.notes)
    assert course.ranking.methods["Course order"]["ndcg@5"].value == 1
    assert course.ranking.methods["Waypost"]["ndcg@5"].low > course.ranking.methods["Trending"]["ndcg@5"].high
    assert [each.learners for each in course.ranking_by_learners + course.ratings_by_learners] == [12, 12]
    assert course.ratings.methods["Waypost"]["mae"].value < 1
    assert re.search(r"Course order +1\.000 \(1\.000 to 1\.000\)", printed)
    assert "<b>[/x]" in printed
    page = (tmp_path / "out" / "report.html").read_text()
    assert "&lt;b&gt;[/x]" in page
    for table in map(ElementTree.fromstring, re.findall("<table>.*?</table>", page, re.DOTALL)):
        assert len({len(row) for row in table.iter("tr")}) == 1
    assert not re.search("<b>|<script|https?:|nan|u23", page)
    assert len([ElementTree.fromstring(svg) for svg in re.findall("<svg viewBox.*?</svg>", page)]) == 17


def test_the_installations_own_courses_are_evaluated_and_averaged(tmp_path):
    with pytest.raises(Invalid, match="no courses yet"):
        evaluate(tmp_path)
    site = "https://lms.example"
    statements = [
        {
            "actor": {"account": {"homePage": site, "name": str(n)}},
            "verb": {"id": "http://id.tincanapi.com/verb/viewed"},
            "object": {"id": f"{site}/mod/page/view.php?id={100 * course + page}"},
            "context": {"contextActivities": {"parent": [{"id": f"{site}/course/view.php?id={course}"}]}},
            "timestamp": datetime.fromtimestamp(time, UTC).isoformat(),
        }
        for course, seen in {2: views(), 3: views()[:100], 4: views()[:1]}.items()
        for n, page, time in seen
    ]
    (tmp_path / "statements.json").write_text(json.dumps(statements))
    CliRunner().invoke(app, ["import", str(tmp_path / "statements.json")], env={"WAYPOST_HOME": str(tmp_path)})
    printed, found = evaluate(tmp_path, "--quick", "--json", "--method", "trending", "--windows", 2)
    assert msgspec.json.decode(printed, type=Evaluation) == found
    *busy, idle = sorted(found.courses, key=lambda course: course.name)
    assert idle.ranking is None
    assert "nothing to predict" in idle.notes[0]
    each = [course.ranking.methods["Trending"]["ndcg@5"].value for course in busy]
    assert list(found.mean.methods) == ["Waypost", "Trending"]
    assert found.mean.methods["Trending"]["ndcg@5"].value == pytest.approx(np.mean(each), abs=1e-4)
    with pytest.raises(NotFound, match="has no course other"):
        evaluate(tmp_path, "--course", "other")


def test_the_page_shows_the_networks_curves_and_confusion_matrix():
    history = History([Epoch(2, 0.5, 3, 0.5), Epoch(1, 0.8, 2, 0.7)], 1, [[900, 100], [10, 30]])
    page = render(Evaluation(5, [5], [CourseResult("c", 1, network=history)]))
    assert page.count("<polyline") == 4
    assert re.findall(r"(\d+%)<br>(\d+)", page) == [("90%", "900"), ("10%", "100"), ("25%", "10"), ("75%", "30")]


def read(tmp_path, text, order=None, **columns):
    (tmp_path / "table.csv").write_text(text)
    return read_table(tmp_path / "table.csv", columns, order)


@pytest.mark.parametrize(
    "text",
    [
        "userId,movieId,rating,timestamp\n7,a,3.5,1710288000\n",
        "\ufeffExport of ratings\n\nDate;Score;Student;Resource ID\n13.03.2024;3,5;7;a\n;;;\n",
        "user_id:token\titem_id:token\trating:float\ttimestamp:float\r\n7\ta\t3.5\t1710288000000\r\n",
        "user,item,rating,time\n7,a,3.50,2024-03-13T01:00:00+01:00\nuser,item,rating,time\n",
        'user,item,rating,time\n 7 , a ,"3,5",3/13/2024 12:00 AM\n',
        "user,item,rating,time\n7,a,3.5E+00,45364\n",
        "user,item,rating,time\n7,a,3.5,20240313\n",
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, text):
    assert read(tmp_path, text).to_dict("records") == [
        {"learner": "7", "resource": "a", "rating": 3.5, "time": MARCH_13}
    ]


def test_columns_can_be_named_or_numbered(tmp_path):
    assert read(tmp_path, "who,item,day\n7,a,-2", learner="Who").time.tolist() == [-2 * 86_400_000]
    assert read(tmp_path, "7 a 2\n8 b 3", learner="1", resource="2", rating="3").rating.tolist() == [2, 3]
    assert read(tmp_path, "user,item,date\n7,a,01/02/1970", DateOrder.MDY).time.tolist() == [86_400_000]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no header names"),
        ("user,item\n1,2", "a time or a rating"),
        ("user,item,rating\n", "no rows"),
        ("user,item,rating\n1,2,3\n\n1,3,good", 'row 4, rating "good"'),
        ("user,item,rating\n1,2,3,5", "row 2 has more cells"),
        ("user,item,rating\n,2,3", "row 2, learner .* empty"),
        ("user,item,time\n1,2,01/02/2024", "--date-order"),
        ("user,item,time\n1,2,1700000000\n1,3,soon", 'row 3, time "soon"'),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, text, message):
    with pytest.raises(Invalid, match=message):
        read(tmp_path, text)
