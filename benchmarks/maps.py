"""Maps against the libraries' defaults: python benchmarks/maps.py DATA_FOLDER [SCRATCH_CASE]

Features are the accounts starter's fused vectors of 10,000 different texts: DATA_FOLDER/hashtag_posts.csv,
filled up from drug_offers/train.csv. Both UMAPs are warmed first, so no time includes compiling.
Trustworthiness is scikit-learn's, with 15 neighbours. SCRATCH_CASE keeps the encoded texts for the next run.
"""

import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
from sklearn.manifold import TSNE, trustworthiness
from umap import UMAP

from mmcore.analysis.maps import features
from mmcore.analysis.maps.layout import lay_out, unit
from mmcore.records import ACCOUNT
from mmcore.store.case import Case
from mmcore.workbench import checkpoints, scoring, sources

RECORDS = 10_000


def fused_vectors(data: Path, case: Case | None) -> np.ndarray:
    posts = list(sources.load(data / "hashtag_posts.csv").records)
    posts += sources.load(data / "drug_offers/train.csv", ACCOUNT).records[::5]
    vectors = features.fused(checkpoints.starter(ACCOUNT).load().detector, posts, scoring.vector_cache(case))
    first = np.sort(np.unique(vectors, axis=0, return_index=True)[1])
    return unit(vectors[first[vectors[first].any(1)][:RECORDS]])


def timed(name: str, draw: Callable[[np.ndarray], np.ndarray], vectors: np.ndarray) -> float:
    start = time.perf_counter()
    points = draw(vectors)
    seconds = time.perf_counter() - start
    print(f"{name:22} {seconds:5.1f} s, {trustworthiness(vectors, points, n_neighbors=15):.4f}", flush=True)
    return seconds


def main(data: Path, case: Case | None) -> None:
    warnings.simplefilter("ignore", FutureWarning)
    vectors = fused_vectors(data, case)
    print(f"{len(vectors):,} x {vectors.shape[1]}; seconds and trustworthiness", flush=True)
    lay_out(vectors, "umap")
    UMAP().fit_transform(vectors)
    theirs = timed("umap-learn's defaults", UMAP().fit_transform, vectors)
    print(f"  {theirs / timed('Leadlight UMAP', lambda v: lay_out(v, 'umap').points, vectors):.1f}x")
    theirs = timed("scikit-learn's t-SNE", TSNE(random_state=0).fit_transform, vectors)
    print(f"  {theirs / timed('Leadlight t-SNE', lambda v: lay_out(v, 'tsne').points, vectors):.1f}x")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Case(Path(sys.argv[2]), create=True) if sys.argv[2:] else None)
