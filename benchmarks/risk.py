"""Risk of failing or withdrawing on OULAD at day 56, as AUC: python -m benchmarks.risk [--served | --defaults]

--served sends statements through `waypost import`, `waypost train` and POST /v1/report.
--defaults fits the default weights anew, on the runs that are not scored.
"""

import argparse
import tempfile
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from benchmarks.common import waypost
from benchmarks.oulad import SCORED, Installation, a_year_earlier, on_day, oulad
from waypost_engine.domain import Domain, Run
from waypost_engine.learner.analysis import ClassAnalysis, fit_class_model, risk, risk_training
from waypost_engine.learner.analysis.measures import percentile, survey
from waypost_schemas.agent import Agent, learner_key
from waypost_schemas.clock import DAY, from_ms
from waypost_schemas.record import Action

DAYS = 56


def plain_features(run, at, learners):
    measures = survey(run, learners, at, run.domain.start).measures
    return np.column_stack([percentile(measures.activity), percentile(measures.attainment), measures.missed_share])


def grades_only(run):
    """As a sparse sender would give it: no members, and a grade in place of each hand-in."""
    timelines = {key: timeline.copy() for key, timeline in run.timelines.items()}
    for timeline in timelines.values():
        timeline["action"][timeline["action"] == Action.SUBMITTED] = Action.SCORED
    return Run(Domain(run.domain.course, msgspec.structs.replace(run.domain.catalogue, members=None)), timelines)


def in_process(name):
    run, at, failed = on_day(name, DAYS)
    learners, scores, finished = list(failed), {}, oulad().run(a_year_earlier(name))
    for column, now, past in (
        ("grades only, with the earlier run", grades_only(run), [grades_only(finished)]),
        ("with the earlier run", run, [finished]),
        ("with none", run, []),
    ):
        model, _ = fit_class_model(now, at, past=past)
        standings = ClassAnalysis(now.domain, now.timelines, model).standings(at)
        scores[column] = [standings[key].risk for key in learners]
    without = msgspec.structs.replace(model, risk=msgspec.structs.replace(model.risk, boundary=[]))
    ablated = ClassAnalysis(run.domain, run.timelines, without).standings(at)
    scores["with none, no ETSVM"] = [ablated[key].risk for key in learners]
    scores["seven idle days"] = [at - (standings[key].last_seen or 0) >= 7 * DAY for key in learners]
    earlier, then, outcomes = on_day(a_year_earlier(name), DAYS)
    peer = LogisticRegression().fit(plain_features(earlier, then, list(outcomes)), list(outcomes.values()))
    scores["logistic regression"] = peer.decision_function(plain_features(run, at, learners))
    return {column: roc_auc_score(list(failed.values()), score) for column, score in scores.items()}


def served(name):
    run, at, failed = on_day(name, DAYS)
    scores = {}
    for column, runs in (("with the earlier run", [oulad().run(a_year_earlier(name)), run]), ("with none", [run])):
        with tempfile.TemporaryDirectory() as home:
            site = Installation(Path(home))
            for each in runs:
                site.load(each)
            waypost(site.env, "train", "--course", run.domain.course)
            report = site.call("POST", "/v1/report", {"course": run.domain.course, "at": from_ms(at)})
        risks = {learner_key(msgspec.convert(row["learner"], Agent)): row["risk"] for row in report["learners"]}
        scores[column] = roc_auc_score(list(failed.values()), [risks[key] for key in failed])
    return scores


def defaults():
    """At most 900 learners of each run at each of five stages, so that no module outweighs the others."""
    random, parts = np.random.default_rng(0), []
    for run in map(oulad().run, sorted(set(oulad().names) - set(SCORED))):
        for day in (21, 35, 56, 84, 112):
            signs, failed = risk_training.examples(run, run.domain.start + day * DAY)
            kept = random.permutation(len(failed))[:900]
            parts.append((signs[kept], failed[kept]))
    weights, intercept = risk_training.regress(
        risk_training.Examples(*map(np.concatenate, zip(*parts, strict=True))), 10
    )
    print(pd.Series([*weights, intercept], [*risk.SIGNS, "intercept"]).round(2).to_string())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("runs", nargs="*", default=SCORED)
    parser.add_argument("--served", action="store_true")
    parser.add_argument("--defaults", action="store_true")
    options = parser.parse_args()
    if options.defaults:
        defaults()
        return
    table = pd.DataFrame({name: (served if options.served else in_process)(name) for name in options.runs}).T
    table.loc["mean"] = table.mean()
    print(table.round(4).to_string())


if __name__ == "__main__":
    main()
