"""The text network on MARS resources that it has never seen opened, beside TF-IDF and each branch alone.

    python -m benchmarks.network_cold FOLDER [--seeds 3]

FOLDER holds the English files of MARS (Hafsa et al. 2023). A quarter of the resources are held out with all their
openings; no setting was chosen on those. When a learner first opens one, all of them that the learner has not opened
are ranked. The second table takes one sentence out of each of their descriptions and asks which resource it came
from, which stands in for a quiz question, since MARS has none.
"""

import argparse
import re
import time
from pathlib import Path

import numpy as np
import pandas as pd

from waypost_engine.application.text import TextIndex, fit_text_model
from waypost_engine.domain import Domain, Run
from waypost_engine.evaluation.bootstrap import Bootstrap, estimate
from waypost_engine.evaluation.replay import first_openings
from waypost_engine.evaluation.subjects import from_table
from waypost_engine.events import before
from waypost_engine.methods.network.types import Settings
from waypost_schemas.catalogue import Catalogue, Part, Resource

VARIANTS = {
    "Fusion": {},
    "Convolutions alone": {"branches": "cnn"},
    "BiLSTM alone": {"branches": "bilstm"},
    "Fusion without the TF-IDF input": {"lexical": False},
}


def load(folder):
    """The resources, and timelines that index them."""
    items = pd.read_csv(folder / "items_en.csv").sort_values("item_id").fillna({"name": "", "description": ""})
    log = pd.read_csv(folder / "implicit_ratings_en.csv").query("item_id in @items.item_id")
    times = pd.to_datetime(log.created_at).astype("datetime64[ms]").astype("int64")
    (mars,) = from_table(pd.DataFrame({"learner": log.user_id, "resource": log.item_id.astype(str), "time": times}), "")
    for timeline in mars.run.timelines.values():
        timeline["resource"] = np.searchsorted(items.item_id, np.array(mars.run.domain.ids, int))[timeline["resource"]]
    resources = [Resource(str(row.item_id), "video", row.name, text=row.description) for row in items.itertuples()]
    return resources, mars.run.timelines


def gain(scores, wanted, rivals):
    """NDCG@5 of one wanted resource. A tie counts against it."""
    rank = (scores[rivals] >= scores[wanted]).sum()
    return (rank < 5) / np.log2(rank + 2)


def cold_cases(timelines, cold):
    for learner, key in enumerate(sorted(timelines)):
        opened = first_openings(timelines[key])
        for event in opened[cold[opened["resource"]]]:
            if len(history := before(opened, event["time"])["resource"]):
                rivals = cold.copy()
                rivals[before(opened, event["time"] + 1)["resource"]] = False
                yield learner, history, event["resource"], rivals


def show(title, gains, *groupings):
    """Where there are two ways to resample, the wider interval is shown."""
    print(f"\n| {title} | NDCG@5 | against TF-IDF | against the fusion |")
    bootstraps = [Bootstrap(np.array(grouping)) for grouping in groupings]
    for name, own in gains.items():
        cells = []
        for other in ("TF-IDF", "Fusion"):
            gaps = [estimate(bootstrap.mean(own - gains[other])) for bootstrap in bootstraps]
            gap = max(gaps, key=lambda each: each.high - each.low)
            cells.append("" if name == other else f"{gap.value:+.3f} ({gap.low:+.3f} to {gap.high:+.3f})")
        print(f"| {name} | {own.mean():.3f} | {' | '.join(cells)} |", flush=True)


def place(resources, timelines, cold, seeds):
    domain = Domain("mars", Catalogue("mars", resources))
    run = Run(domain, {key: timeline[~cold[timeline["resource"]]] for key, timeline in timelines.items()})
    cases = list(cold_cases(timelines, cold))

    def gains_of(model):
        index = TextIndex(domain, model)
        return np.array([gain(index.affinity(history), wanted, rivals) for _, history, wanted, rivals in cases])

    gains, started = {"TF-IDF": gains_of(None)}, time.process_time()
    for name, settings in VARIANTS.items():
        gains[name] = np.mean([gains_of(fit_text_model(run, Settings(**settings, seed=s))) for s in range(seeds)], 0)
    title = f"{cold.sum()} resources held out, {len(cases)} openings"
    show(title, gains, [case[0] for case in cases], [case[2] for case in cases])
    print(f"{(time.process_time() - started) / seeds / len(VARIANTS):.1f} CPU seconds a fit")


def match(resources, timelines, asked):
    rng, questions, shortened = np.random.default_rng(0), {}, []
    for number, resource in enumerate(resources):
        sentences = re.findall(r"[^.?!]+[.?!]?", resource.text[:2000])
        long = [sentence for sentence in sentences if len(sentence.split()) >= 8]
        if asked[number] and len(long) >= 3:
            questions[number] = long[rng.integers(len(long))]
        text = resource.text.replace(questions.get(number, ""), "")
        shortened.append(Resource(resource.id, resource.type, resource.title, text=text))
    quiz = Resource("quiz", "quiz", parts=[Part(f"question:{n}", text=text) for n, text in questions.items()])
    domain = Domain("mars", Catalogue("mars", [*shortened, quiz]))
    indexes = {"TF-IDF": TextIndex(domain), "Fusion": TextIndex(domain, fit_text_model(Run(domain, timelines)))}
    gains = {
        name: np.array(
            [gain(index.match(text), n, np.delete(np.arange(len(resources)), n)) for n, text in questions.items()]
        )
        for name, index in indexes.items()
    }
    show(f"{len(questions)} sentences as questions", gains, list(questions))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=3, help="each network's gains are the mean over so many fits")
    options = parser.parse_args()
    resources, timelines = load(options.folder)
    cold = np.random.default_rng(0).random(len(resources)) < 0.25
    place(resources, timelines, cold, options.seeds)
    match(resources, timelines, cold)


if __name__ == "__main__":
    main()
