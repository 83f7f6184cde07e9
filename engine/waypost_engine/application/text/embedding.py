"""The network's input layer (Eq. 1): word vectors found in the course's own text.

A course has too little text to learn word vectors by gradient, and a pretrained table would fix the
language. Latent semantic analysis of the catalogue needs neither, and gives the words of a resource that
nobody has opened as good a vector as any other's.
"""

from collections.abc import Sequence

import numpy as np
from sklearn.utils.extmath import randomized_svd

from waypost_engine.application.text.tfidf import TfIdf
from waypost_engine.application.text.words import words
from waypost_engine.methods.network.types import Texts

MAX_WORDS = 64
DIMENSIONS = 96


def embed(titles: Sequence[str], descriptions: Sequence[str], questions: Sequence[str] = ()) -> Texts:
    """Prepare the resources, each read as its title and then its description, and after them the questions."""
    tfidf = TfIdf(titles, descriptions)
    texts = [*(f"{title} {more}" for title, more in zip(titles, descriptions, strict=True)), *questions]
    numbers = {"": 0}
    rows = [[numbers.setdefault(word, len(numbers)) for word in words(text)[:MAX_WORDS]] for text in texts]
    tokens = np.zeros((len(rows), max(1, *map(len, rows))), np.int64)
    for row, numbered in zip(tokens, rows, strict=True):
        row[: len(numbered)] = numbered
    _, _, topics = randomized_svd(tfidf.vectors, min(DIMENSIONS, *tfidf.vectors.shape), n_iter=3, random_state=0)
    vectors = tfidf.word_loadings(list(numbers)) @ topics.T
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    # Common and unknown words stay short, while telling ones come out near one length.
    vectors *= np.sqrt(len(topics)) / (lengths + lengths.mean() + 1e-9)
    return Texts(tokens, vectors.astype(np.float32), tfidf.similarity(np.arange(len(titles))))
