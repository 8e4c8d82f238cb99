"""What the other labels say about a record, whatever the checkpoint does: its look-alikes, and whether its
own label fits in."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit

from mmcore.content.folding import fold
from mmcore.errors import LeadlightError
from mmcore.learning.calibration import fit_calibration
from mmcore.learning.groups import assign_folds, require_enough
from mmcore.records import Record

_WORDS_READ = 200
_FOLDS = 5
TERMS = 2**18
_SURE_ALONE, _SURE_OPPOSED = 0.8, 0.95
"""How sure the other labels must be where the checkpoint has no say, and where it sides with the label."""
_LEAST_LIKENESS = 0.05


def term_vectors(records: Sequence[Record]) -> sparse.csr_matrix:
    """TF-IDF of length 1 over the words that a model may read, and the photos' hashes."""
    from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer

    def terms(record: Record) -> list[str]:
        photos = list(chain(*record.photos.values()))
        texts = [*record.texts.values(), *(photo.text for photo in photos)]
        words = [word for text in texts for word in fold(text, _WORDS_READ).text.split() if word.isalnum()]
        return words + [photo.sha256 for photo in photos]

    counter = HashingVectorizer(analyzer=terms, n_features=TERMS, alternate_sign=False, norm=None)
    return TfidfTransformer(sublinear_tf=True).fit_transform(counter.transform(records)).astype(np.float32)


def most_alike(vectors: sparse.csr_matrix, row: int) -> list[tuple[int, float]]:
    """The other rows that resemble this one at all, with their cosine, closest first."""
    likeness = (vectors @ vectors[row].T).toarray()[:, 0]
    order = np.argsort(-likeness, kind="stable")
    return [(int(at), float(likeness[at])) for at in order[likeness[order] >= _LEAST_LIKENESS] if at != row]


def expected_labels(vectors: sparse.csr_matrix, labels: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Each record's chance of yes, from a regression that never saw its group. NaN with too few labels."""
    from sklearn.linear_model import LogisticRegression

    log_odds = np.full(len(labels), np.nan)
    try:
        require_enough(labels, groups, _FOLDS)
        folds = assign_folds(labels, groups, _FOLDS, seed=0)
    except LeadlightError:
        return log_odds
    if not vectors.nnz:
        return log_odds
    used = vectors[:, np.unique(vectors.indices)]
    for held in (folds == number for number in range(_FOLDS)):
        fitted = LogisticRegression(C=2, class_weight="balanced", solver="liblinear", random_state=0)
        log_odds[held] = fitted.fit(used[~held], labels[~held]).decision_function(used[held])
    slope, intercept, _ = fit_calibration(log_odds, labels)
    return expit(slope * log_odds + intercept)


def doubts(facts: pd.DataFrame, checkpoint_disagrees: pd.Series) -> pd.Series:
    """Why each doubtful label is doubted, the most doubtful first. `facts` has `positive`, `expected` and
    `fingerprint`."""
    yes = facts["positive"]
    against = (facts["expected"] - yes).abs()
    copies_against = (yes.groupby(facts["fingerprint"]).transform("mean") - yes).abs()
    backed = checkpoint_disagrees.reindex(facts.index, fill_value=False)
    opposed = (~checkpoint_disagrees).reindex(facts.index, fill_value=False)
    bar = np.where(opposed, _SURE_OPPOSED, _SURE_ALONE)
    reasons = pd.Series("", facts.index).case_when(
        [
            (copies_against >= 0.5, "An identical record has the opposite label"),
            (backed & (against > 0.5), "The other labels and the model both disagree"),
            (against >= bar, "Records with such wording have the opposite label"),
        ]
    )
    strength = against.fillna(0.5) + 2 * (copies_against >= 0.5) + backed
    return reasons[strength[reasons != ""].sort_values(ascending=False, kind="stable").index]
