"""The files that MALLET's `train-topics` writes."""

import gzip

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import functions as F

from textmine_spark.exports.assigned import assigned_documents
from textmine_spark.exports.folder import Folder, Spooled, as_lines
from textmine_spark.findings.study import Study
from textmine_spark.topics.model import LDAModel

_TOP_TERMS, _TOKENS_AT_ONCE = 20, 2**20
# White space parts MALLET's fields.
_SPACE = r"[\s\p{Z}]"


def write_mallet(study: Study, seed: int, folder: Folder) -> None:
    model, terms = (
        study.model,
        pc.replace_substring_regex(study.model.terms["term"].combine_chunks(), _SPACE, "_"),
    )
    name = F.regexp_replace(F.col("key0").cast("string"), _SPACE, "_")
    documents = folder.spool(assigned_documents(study, seed).withColumn("key0", name))
    with folder.file("topic-keys.txt") as path, path.open("w", encoding="utf-8", newline="") as keys:
        for topic, words in enumerate(model.weights.top_words(_TOP_TERMS)):
            alpha = np.format_float_positional(model.alpha[topic], 5, trim="-")
            keys.write(f"{topic}\t{alpha}\t{''.join(f'{term} ' for term in terms.take(words).to_pylist())}\n")
    with folder.file("word-weights.txt") as path, path.open("wb") as file:
        for topic, phi in enumerate(model.weights.rows()):
            file.write(
                as_lines("\t", str(topic), terms, pa.array(phi * model.weights.totals[topic], pa.float32()))
            )
    with folder.file("doc-topics.txt") as path, path.open("wb") as file:
        done = 0
        for names, shares in (batch.columns for batch in documents("key0", "shares")):
            listed = pc.binary_join(shares.cast(pa.list_(pa.string())), "\t")
            file.write(as_lines("\t", pa.array(np.arange(len(names)) + done), names, listed))
            done += len(names)
    _write_state(model, terms, documents, folder)


def _write_state(model: LDAModel, terms: pa.Array, documents: Spooled, folder: Folder) -> None:
    numbered = pc.binary_join_element_wise(pa.array(range(len(terms))).cast(pa.string()), terms, " ")
    with folder.file("state.gz") as path, gzip.GzipFile(path, "wb", compresslevel=1, mtime=0) as file:
        alpha = "".join(f"{value} " for value in model.alpha)
        file.write(f"#doc source pos typeindex type topic\n#alpha : {alpha}\n#beta : {model.beta}\n".encode())
        done = 0
        for names, words, topics in (batch.columns for batch in documents("key0", "words", "topics")):
            sources = pc.binary_join_element_wise(
                pa.array(np.arange(len(names)) + done).cast(pa.string()), names, " "
            )
            owners, offsets = words.value_parent_indices().to_numpy(), words.offsets.to_numpy()
            places = np.arange(len(owners)) - (offsets - offsets[0])[owners]
            for start in range(0, len(owners), _TOKENS_AT_ONCE):
                some = slice(start, start + _TOKENS_AT_ONCE)
                tokens = (
                    sources.take(owners[some]),
                    pa.array(places[some]),
                    numbered.take(words.flatten()[some]),
                )
                file.write(as_lines(" ", *tokens, topics.flatten()[some]))
            done += len(names)
