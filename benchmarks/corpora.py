"""The benchmark corpora as tokens, the same for every tool, with documents held out."""

import importlib.util
import os
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from types import ModuleType

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from scipy import sparse

from textmine_spark.options.text import TokenizeOptions
from textmine_spark.text.rules import TextRules
from textmine_spark.text.token_lists import TokenLists
from textmine_spark.text.tokenizer import split_words
from textmine_spark.topics.lda import default_min_docs

ROOT = Path(__file__).resolve().parents[1]
SHARED = Path(os.environ.get("TEXTMINE_SHARED", ROOT.parent / "shared"))
WORK = Path(os.environ.get("TEXTMINE_BENCHMARKS", ROOT / "results" / "benchmarks"))

FILES = {
    "gadarian": "gadarian.parquet",
    "poliblog5k": "poliblog5k/documents.parquet",
    "uscongress": "uscongress.parquet",
    "imdb_50k": "imdb_50k.parquet",
    "wikipedia_200k": "wikipedia_1m",
    "wikipedia_other_200k": "wikipedia_1m",
    "wikipedia_1m": "wikipedia_1m",
}
_SAMPLES = {"wikipedia_200k": slice(200_000), "wikipedia_other_200k": slice(200_000, 400_000)}
_MOST_HELD_OUT = 2000
_MOST_TERMS = 100_000
_ROWS_PER_GROUP = 12_500
_PASSAGE = 200


@cache
def referee() -> ModuleType:
    spec = importlib.util.spec_from_file_location("score", SHARED / "referee" / "score.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@dataclass
class Corpus:
    name: str

    @cached_property
    def folder(self) -> Path:
        folder = WORK / "corpora" / self.name
        if not (folder / "terms.parquet").exists():
            _prepare(self.name, folder)
        return folder

    @property
    def training(self) -> Path:
        return self.folder / "training.parquet"

    @cached_property
    def terms(self) -> pa.Array:
        return pq.read_table(self.folder / "terms.parquet")["term"].combine_chunks()

    @cached_property
    def numbered(self) -> tuple[np.ndarray, np.ndarray]:
        """The training tokens as places in `terms`, and each document's offsets."""
        return referee().read_tokens(self.training, self.terms)

    @cached_property
    def held_out(self) -> tuple[np.ndarray, np.ndarray]:
        return referee().read_tokens(self.folder / "held_out.parquet", self.terms)

    def token_lists(self) -> list[list[str]]:
        """The training documents, sharing one string for each term, as a careful user would load them."""
        words, offsets = self.numbered
        strings = self.terms.to_numpy(zero_copy_only=False)[words]
        return [document.tolist() for document in np.split(strings, offsets[1:-1])]

    def counts(self) -> sparse.csr_matrix:
        """The training documents by `terms`. In float32, scikit-learn's epsilon drowns the rarer words."""
        words, offsets = self.numbered
        matrix = sparse.csr_matrix((np.ones(len(words)), words.copy(), offsets.copy()))
        matrix.sum_duplicates()
        return matrix

    def in_order(self, topic_words: np.ndarray, terms: list[str]) -> np.ndarray:
        """A tool's topics-by-terms weights, as probabilities with a row for each of our `terms`."""
        if len(terms) != len(self.terms):
            raise ValueError(
                f"The tool kept {len(terms)} of {len(self.terms)} terms, so scores would not compare."
            )
        phi = np.asarray(topic_words, np.float64).T[
            pc.index_in(self.terms, pa.array(terms, pa.string())).to_numpy()
        ]
        return phi / phi.sum(axis=0)

    def read_topic_terms(self, table: Path) -> np.ndarray:
        phi, terms = referee().read_model(table)
        return self.in_order(phi.T, terms.to_pylist())

    def score(self, phi: np.ndarray, npmi_up_to: float = np.inf) -> dict[str, float]:
        """NPMI takes seconds, so it is left out where the perplexity is already too high."""
        scores = {"perplexity": round(referee().perplexity(phi, *self.held_out)[0], 1)}
        if scores["perplexity"] <= npmi_up_to:
            scores["npmi"] = round(referee().npmi(phi, *self.numbered), 4)
        return scores


def _prepare(name: str, folder: Path) -> None:
    training, held_out = _novels() if name == "novels" else _split(name)
    lists = TokenLists.from_arrow(training)
    bags = lists.bags()
    counted = pa.table(
        {"term": lists.terms, "n": np.bincount(lists.codes), "documents": np.bincount(bags.codes)}
    )
    frequent = counted.filter(pc.field("documents") >= default_min_docs(len(training)))
    terms = frequent.sort_by([("n", "descending"), ("term", "ascending")])[:_MOST_TERMS].select(["term"])
    known = pc.is_in(training.flatten(), terms["term"].combine_chunks()).to_numpy(zero_copy_only=False)
    offsets = np.unique(np.concatenate([[0], np.cumsum(known)])[lists.offsets]).astype(np.int32)
    kept = pa.ListArray.from_arrays(offsets, training.flatten().filter(known))
    folder.mkdir(parents=True, exist_ok=True)
    table = pa.table({"id": np.arange(len(kept)), "tokens": kept})
    pq.write_table(table, folder / "training.parquet", row_group_size=_ROWS_PER_GROUP)
    pq.write_table(pa.table({"tokens": held_out}), folder / "held_out.parquet")
    pq.write_table(terms, folder / "terms.parquet")


def _tokens(texts: pa.Array, language: str = "en") -> pa.ListArray:
    return split_words(texts, TextRules.from_options(TokenizeOptions(language=language))).to_arrow()


def _split(name: str) -> tuple[pa.ListArray, pa.ListArray]:
    texts = pq.read_table(SHARED / "data" / FILES[name], columns=["text"])["text"].combine_chunks()
    order = np.random.default_rng(0).permutation(len(texts))
    held = min(_MOST_HELD_OUT, len(texts) // 5)
    rest = order[held:][_SAMPLES.get(name, slice(None))]
    return _tokens(texts.take(np.sort(rest))), _tokens(texts.take(order[:held]))


def _novels() -> tuple[pa.ListArray, pa.ListArray]:
    """All twelve are single documents. Every tenth passage of each is held out."""
    texts = [file.read_text("utf-8") for file in sorted((SHARED / "data" / "spanish_novels").glob("*.txt"))]
    training, held_out = [], []
    for tokens in _tokens(pa.array(texts), "es").to_pylist():
        passages = [tokens[start : start + _PASSAGE] for start in range(0, len(tokens), _PASSAGE)]
        held_out += passages[9::10]
        del passages[9::10]
        training.append([token for passage in passages for token in passage])
    return pa.array(training), pa.array(held_out)
