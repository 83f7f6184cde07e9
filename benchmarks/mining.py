"""EGSP against Seq2Pat and the prefixspan package, for the same patterns: python -m benchmarks.mining

The peers mine sequences of single items, so each learner's first openings are laid out one after another. Each
miner starts from Python lists and ends with Python patterns, and the three answers must be equal.
"""

import gc
import resource
import time

import numpy as np
from prefixspan import PrefixSpan
from sequential.seq2pat import Seq2Pat

from benchmarks.oulad import oulad
from waypost_engine.methods import egsp

CASES = [("AAA-2014J", 40, 0.3), ("GGG-2014J", 60, 0.35), ("DDD-2014B", 60, 0.35), ("FFF-2014J", 80, 0.6)]
"""The run, how many of each learner's first openings are read, and the least support as a share."""


def cpu_seconds():
    """Seq2Pat mines in a child process."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def with_egsp(sequences, support):
    return egsp.mine(egsp.Sequences.of([[(item,) for item in sequence] for sequence in sequences]), support)


def with_seq2pat(sequences, support):
    return Seq2Pat(sequences, max_span=None).get_patterns(support)


def with_prefixspan(sequences, support):
    return PrefixSpan(sequences).frequent(support)


def timed(mine, *arguments):
    gc.collect()
    began = cpu_seconds()
    return mine(*arguments), cpu_seconds() - began


def main():
    with_egsp([[1, 2, 3]], 1)  # compiles
    for name, length, share in CASES:
        opened = (line["resource"] + 1 for line in oulad().run(name, clicks_only=True).timelines.values())
        sequences = [list(dict.fromkeys(items.tolist()))[:length] for items in opened]
        support = int(np.ceil(share * len(sequences)))
        ours, seconds = timed(with_egsp, sequences, support)
        by_seq2pat, seq2pat = timed(with_seq2pat, sequences, support)
        by_prefixspan, prefixspan = timed(with_prefixspan, sequences, support)
        ours = {tuple(item for (item,) in pattern): count for pattern, count in ours.items()}
        assert ours == {tuple(pattern): count for count, pattern in by_prefixspan}
        longer = {pattern: count for pattern, count in ours.items() if len(pattern) > 1}  # Seq2Pat gives only these.
        assert longer == {tuple(row[:-1]): row[-1] for row in by_seq2pat}
        print(
            f"{name}: {len(sequences)} sequences, {len(ours)} patterns. EGSP {seconds:.3f} CPU s; "
            f"Seq2Pat {seq2pat:.2f} ({seq2pat / seconds:.0f}x); "
            f"prefixspan {prefixspan:.2f} ({prefixspan / seconds:.0f}x)",
            flush=True,
        )


if __name__ == "__main__":
    main()
