"""Groups on OULAD at day 56: python -m benchmarks.groups [RUN ...]

For each run: how many groups, how many learners are placed, the largest group, agreement with fresh trainings
on 90% samples, and the adjusted mutual information with the final result, beside k-means on the same axes.
"""

import sys

import numpy as np
import pandas as pd
from msgspec.structs import replace
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

from benchmarks.oulad import SCORED, on_day, oulad
from waypost_engine.domain import Domain, Run
from waypost_engine.evaluation.oulad import agent
from waypost_engine.learner.analysis import ClassAnalysis, fit_class_model
from waypost_engine.learner.analysis.class_map import MISSED_WEIGHT
from waypost_schemas.agent import learner_key

SAMPLES = 10


def analysed(run, at, learners):
    """Train afresh on these learners alone."""
    chosen, catalogue = set(learners), run.domain.catalogue
    members = [member for member in catalogue.members if learner_key(member.learner) in chosen]
    domain = Domain(run.domain.course, replace(catalogue, members=members))
    timelines = {key: run.timelines[key] for key in learners}
    analysis = ClassAnalysis(domain, timelines, fit_class_model(Run(domain, timelines), at)[0])
    standings = analysis.standings(at)
    return analysis, [standings[key] for key in learners]


def labels(standings):
    return np.array([standing.group or 0 for standing in standings])


def measure(name):
    run, at, failed = on_day(name, 56)
    learners = np.array(list(failed))
    analysis, standings = analysed(run, at, learners.tolist())
    groups, random, agreement = labels(standings), np.random.default_rng(0), []
    for _ in range(SAMPLES):
        kept = random.permutation(len(learners))[: round(0.9 * len(learners))]
        agreement.append(adjusted_rand_score(groups[kept], labels(analysed(run, at, learners[kept].tolist())[1])))
    results = {
        learner_key(agent(row.id_student)): row.final_result for row in oulad().tables(name).students.itertuples()
    }
    result = [results[key] for key in failed]
    points = [(*(s.position or (0, 0)), MISSED_WEIGHT * s.missed / max(s.due, 1)) for s in standings]
    count = len(analysis.groups())
    print(name, "; ".join(f"{g.name} ({np.mean(groups == g.id):.0%})" for g in analysis.groups()), flush=True)
    return {
        "learners": len(learners),
        "groups": count,
        "placed": np.mean(groups > 0),
        "largest": np.bincount(groups)[1:].max() / len(groups),
        "ARI": np.mean(agreement),
        "AMI": adjusted_mutual_info_score(result, groups),
        "AMI k-means": adjusted_mutual_info_score(result, KMeans(count, n_init=10, random_state=0).fit_predict(points)),
        "called stable": float(analysis.stable()),
    }


if __name__ == "__main__":
    table = pd.DataFrame({name: measure(name) for name in sys.argv[1:] or SCORED}).T
    table.loc["mean"] = table.mean()
    print(table.round(3).to_string())
