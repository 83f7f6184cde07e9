import pandas as pd
import pytest

from waypost_engine.evaluation import measures
from waypost_engine.evaluation.contenders import METHODS
from waypost_engine.evaluation.oulad import Oulad, agent
from waypost_engine.evaluation.ratings import ratings_in
from waypost_engine.evaluation.replay import Replay
from waypost_engine.learner.outcomes import final_result
from waypost_schemas.agent import learner_key
from waypost_schemas.clock import from_ms
from waypost_schemas.errors import Invalid

RUN = '"code_module","code_presentation"'
PUBLISHED = {
    "courses": [f"{RUN},module_presentation_length", "XXX,2014J,100", "YYY,2014B,90"],
    "vle": [f"id_site,{RUN},activity_type", "9,XXX,2014J,url", "4,XXX,2014J,forumng", "5,YYY,2014B,url"],
    "studentVle": [f"{RUN},id_student,id_site,date,sum_click", *["XXX,2014J,1,9,-2,3"] * 2, "YYY,2014B,1,5,3,1"],
    "assessments": [f"{RUN},id_assessment,assessment_type,date", 'XXX,2014J,8,Exam,""', "XXX,2014J,7,TMA,19"],
    "studentAssessment": ["id_assessment,id_student,date_submitted,is_banked,score", '7,1,18,0,"78"', "7,2,20,0,?"],
    "studentInfo": [f"{RUN},id_student,final_result", "XXX,2014J,1,Distinction", "XXX,2014J,2,Withdrawn"],
    "studentRegistration": [
        f"{RUN},id_student,date_registration,date_unregistration",
        'XXX,2014J,1,-30,""',
        "XXX,2014J,2,?,25",
    ],
}


def test_the_published_files_become_a_run(tmp_path):
    for table, lines in PUBLISHED.items():
        (tmp_path / f"{table}.csv").write_text("\n".join(lines))
    run = Oulad(tmp_path).run("XXX-2014J")
    first, second = (learner_key(agent(student)) for student in (1, 2))
    assert [resource.type for resource in run.domain.resources] == ["forumng", "url", "assign", "exam"]
    assert run.timelines[first]["resource"].tolist() == [1, 2, -1]
    assert str(from_ms(run.timelines[first]["time"][0])) == "2014-09-29 12:00:00+00:00"
    assert str(from_ms(run.domain.due[2])) == "2014-10-21 00:00:00+00:00"
    assert str(from_ms(run.domain.members[second].until).date()) == "2014-10-26"
    assert [final_result(run.timelines[key]) for key in (first, second)] == [True, False]
    assert ratings_in(run).values.tolist() == [78]
    with pytest.raises(Invalid, match="it has XXX-2014J, YYY-2014B"):
        Oulad(tmp_path).run("ZZZ")


def test_another_folder_is_refused(tmp_path):
    with pytest.raises(Invalid, match="OULAD's table courses"):
        Oulad(tmp_path)


@pytest.mark.parametrize("name", ["AAA-2014J", "GGG-2014J"])
def test_the_replay_agrees_with_an_independent_one(data_dir, name):
    known = pd.read_csv(data_dir / "peers.csv", index_col="course").loc[name]
    replay = Replay(Oulad(data_dir / "oulad").run(name, clicks_only=True), 5)
    for window in replay.windows(4):
        replay.play(window, {"Trending": METHODS["Trending"]})
    assert len(replay.learners) == known.queries
    assert measures.measure(replay, [5], 5)["Trending"]["ndcg@5"][0] == pytest.approx(known.trending, abs=0.005)
