"""Judging a model, and each of its topics."""

import logging

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textmine_spark.findings.coherences import coherences
from textmine_spark.findings.diagnostics import diagnostics
from textmine_spark.findings.goodness import dispersion, perplexity
from textmine_spark.findings.stability import stability
from textmine_spark.findings.study import Findings, Study
from textmine_spark.findings.top_terms import exclusivities
from textmine_spark.options.findings import JudgeOptions
from textmine_spark.topics.coherence import TOP_TERMS, npmi_by_document
from textmine_spark.topics.held_out import mark_of_ids

log = logging.getLogger(__name__)

BETTER = {"perplexity": "lower", "dispersion": "nearer 1"}


def judge_topics(study: Study, options: JudgeOptions) -> Findings:
    model, tokens, terms = study.model, study.tokens, study.model.terms["term"].combine_chunks()
    top_words = model.weights.top_words(options.top_terms)
    leading = model.weights.top_words(TOP_TERMS)
    scores = {
        "coherence": npmi_by_document(tokens, terms, leading, tokens.documents_with_tokens),
        **coherences(tokens, terms, top_words, options.coherence),
        "exclusivity": list(exclusivities(model.weights)),
    }
    measured = diagnostics(study, top_words, options.seed)
    repeats = stability(study, options.refits) if options.refits else {}
    judged = {name: pa.array(values, pa.float64()) for name, values in (scores | repeats).items()}
    others = {name: pa.array(values, from_pandas=True) for name, values in measured.items()}
    overall = _of_the_whole(study, options) | {name: pc.mean(own).as_py() for name, own in judged.items()}
    tables = {
        "topics": pa.table({"topic": np.arange(model.k, dtype=np.int32), **judged, **others}),
        "overall": pa.table(
            {
                "measure": list(overall),
                "value": pa.array(overall.values(), pa.float64()),
                "better": [BETTER.get(name, "higher") for name in overall],
            }
        ),
    }
    tables |= model.trace_table()
    return Findings(dict(tables), {"overall": overall})


def _of_the_whole(study: Study, options: JudgeOptions) -> dict[str, float | None]:
    held_out = study.model.held_out
    measures = {} if options.unseen else {"dispersion": dispersion(study, held_out)}
    if held_out and not options.unseen and study.model.details["ids"] != mark_of_ids(study.tokens):
        log.warning(
            "There is no perplexity: these documents' ids are not the fit's, so its held-out passages cannot "
            "be found. Give the same input and preparation, or for new documents the option 'unseen'."
        )
        return measures
    if options.unseen or held_out:
        return {"perplexity": perplexity(study, 1 if options.unseen else held_out)[0], **measures}
    log.warning(
        "Perplexity needs text that the model has not seen. Fit it with the option 'hold_out', or judge it "
        "on other documents with the option 'unseen'."
    )
    return measures
