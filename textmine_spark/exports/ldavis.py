"""The five arguments of pyLDAvis's `prepare`, as one NumPy archive."""

import zipfile
from collections.abc import Iterable

import numpy as np
from numpy.lib import format as npy

from textmine_spark.exports.assigned import assigned_documents
from textmine_spark.exports.folder import Folder
from textmine_spark.findings.study import Study, share_matrix


def write_ldavis(study: Study, folder: Folder) -> None:
    model, documents = study.model, folder.spool(assigned_documents(study, None).drop("key0"))
    count, terms = sum(map(len, documents("length"))), np.array(model.vocabulary)
    with folder.file("ldavis.npz") as path, zipfile.ZipFile(path, "w") as archive:

        def add(
            name: str, shape: tuple[int, ...], kind: np.dtype | type, parts: Iterable[np.ndarray]
        ) -> None:
            """`np.savez` would need the whole array in memory."""
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                npy.write_array_header_1_0(
                    file, {"descr": np.dtype(kind).str, "fortran_order": False, "shape": shape}
                )
                file.writelines(part.astype(kind).tobytes() for part in parts)

        add("topic_term_dists", (model.k, len(terms)), np.float64, model.weights.rows())
        shares = (share_matrix(batch[0], model.k) for batch in documents("shares"))
        add("doc_topic_dists", (count, model.k), np.float32, shares)
        add("doc_lengths", (count,), np.int64, (batch[0].to_numpy() for batch in documents("length")))
        add("vocab", terms.shape, terms.dtype, [terms])
        add("term_frequency", terms.shape, np.int64, [model.terms["n"].to_numpy()])
