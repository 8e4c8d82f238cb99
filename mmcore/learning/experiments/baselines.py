"""The baselines that are no networks: a feature set under one of scikit-learn's classifiers."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_union
from sklearn.svm import LinearSVC

from mmcore.content.folding import Reading, fold
from mmcore.content.indicators import find_keywords
from mmcore.errors import LeadlightError
from mmcore.learning.examples import Labelled
from mmcore.learning.experiments.rows import Baseline
from mmcore.models.config import WORDS_READ
from mmcore.models.word_vectors import WordVectors

_TOP_WORDS = 108
_CLASSIFIERS: dict[str, Callable[[int], Any]] = {
    "majority": lambda seed: DummyClassifier(strategy="most_frequent"),
    "forest": lambda seed: RandomForestClassifier(10, max_depth=None, min_samples_split=2, random_state=seed),
    "logistic": lambda seed: LogisticRegression(max_iter=1000),
    "svm": lambda seed: LinearSVC(penalty="l2", loss="squared_hinge", C=1, dual=False),
    "balanced": lambda seed: LogisticRegression(C=10, class_weight="balanced", max_iter=1000),
}


def words_and_letters() -> Any:
    return make_union(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), sublinear_tf=True),
    )


class Baselines:
    """They read the same folded words as the networks, and learn from the validation part too."""

    def __init__(
        self, data: Labelled, test: np.ndarray, keywords: Sequence[str], vectors: Callable[[], WordVectors]
    ) -> None:
        self._data, self._test, self._keywords, self._vectors = data, test, keywords, vectors
        self._features = lru_cache(maxsize=1)(self._work_out)  # the classifiers of one set follow each other
        self._texts = ["\n".join(record.texts.values()) for record in data.records]

    @cached_property
    def _readings(self) -> list[Reading]:
        readings = [fold(text, WORDS_READ) for text in self._texts]
        if not any(len(w.text) > 1 for at in np.flatnonzero(~self._test) for w in readings[at].words):
            raise LeadlightError("The training records have no text.")
        return readings

    def predict(self, baseline: Baseline, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """Scores and flags for the test records."""
        features, test = self._features(baseline.features), self._test
        model = _CLASSIFIERS[baseline.classifier](seed).fit(features[~test], self._data.labels[~test])
        if isinstance(model, LinearSVC):
            return model.decision_function(features[test]), model.predict(features[test])
        return model.predict_proba(features[test])[:, 1], model.predict(features[test])

    def coverage(self) -> float:
        """The share of the test records' different words that have a vector of their own."""
        words = {token for at in np.flatnonzero(self._test) for token in self._readings[at].text.split()}
        return len(words.intersection(self._vectors().vocabulary)) / max(len(words), 1)

    def _work_out(self, name: str) -> Any:
        match name:
            case "presence":
                records = self._data.records
                slots = records[0].kind.slots
                return np.array([[s.name in r.texts or s.name in r.photos for s in slots] for r in records])
            case "keywords":
                if not self._keywords:
                    raise LeadlightError("It needs your list of keywords.")
                found = ({each.name for each in find_keywords(text, self._keywords)} for text in self._texts)
                return np.array([[keyword in names for keyword in self._keywords] for names in found])
            case "mean-vectors":
                return self._vectors().means(self._readings)
            case "bag-of-words":
                return self._counted(CountVectorizer(analyzer=str.split))
            case "tf-idf":
                return self._counted(words_and_letters())
        present = self._counted(CountVectorizer(analyzer=str.split, binary=True))
        selector = SelectKBest(chi2, k=min(_TOP_WORDS, present.shape[1]))
        return selector.fit(present[~self._test], self._data.labels[~self._test]).transform(present)

    def _counted(self, vectoriser: Any) -> Any:
        texts = np.array([reading.text for reading in self._readings], dtype=object)
        return vectoriser.fit(texts[~self._test]).transform(texts)
