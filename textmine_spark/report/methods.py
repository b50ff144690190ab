"""A paragraph on the methods, from the run's record."""

from collections.abc import Iterator
from typing import Any

type Step = dict[str, Any]

_LEXICONS = {
    "vader": "VADER (Hutto and Gilbert, 2014)",
    "afinn": "the AFINN lexicon (Nielsen, 2011)",
    "afinn-111": "the AFINN-111 lexicon (Nielsen, 2011)",
    "bing": "the opinion lexicon of Hu and Liu (2004)",
}
_LEARNERS = {
    "linear": "linear support vector machine",
    "naive-bayes": "naive Bayes classifier",
    "tree": "decision tree",
}


def methods_paragraph(record: dict[str, Any], steps: list[Step]) -> str:
    ours, spark = (record["versions"][name] for name in ("textmine-spark", "spark"))
    sentences = [f"The texts were analysed with textmine-spark {ours} on Apache Spark {spark}."]
    said: dict[str, str] = {}
    for step in steps:
        if step["has_other_topics"] or not (analysis := list(_analysis(step, step["settings"]))):
            continue
        for subject, told in {"corpus": " ".join(_corpus(step)), "tokens": "".join(_tokens(step))}.items():
            if told and told != said.get(subject):
                sentences.append(
                    f"For what follows, {told[0].lower()}{told[1:]}" if subject in said else told
                )
                said[subject] = told
        sentences += analysis
    return " ".join(sentences)


def left_out_before(step: Step) -> Iterator[str]:
    """What the preparation took away, before the step counted its documents."""
    prepared = step.get("prepared", {})
    if (where := prepared.get("where")) and where["kept"] < where["rows"]:
        yield f"{where['rows'] - where['kept']:,} rows did not meet the condition"
    if copies := prepared.get("duplicates", 0) + prepared.get("repeated_records", 0):
        yield f"{copies:,} duplicates were dropped"
    if matches := sum(rule["matches"] for rule in prepared.get("removed", ())):
        yield f"{matches:,} passages were cleaned away"


def _corpus(step: Step) -> Iterator[str]:
    settings, prepared = step["settings"], step.get("prepared", {})
    if settings.get("where"):
        yield f"Documents were selected by the condition {settings['where']}."
    if settings.get("join_by"):
        yield f"Rows were joined by {_listed(settings['join_by'])}."
    if settings.get("remove"):
        yield "Passages that matched the cleaning patterns were removed."
    if settings.get("drop_duplicates"):
        yield "Exact duplicates were dropped."
    if split := prepared.get("split"):
        yield f"{split['works']:,} works were split into {split['pieces']:,} {split['unit']}."
    elif "documents" in step:
        count = step["documents"]["read"]
        yield f"The corpus had {count:,} document{'s' * (count != 1)}."


def _tokens(step: Step) -> Iterator[str]:
    if not (rules := step.get("rules")):
        return
    done = {
        "numbers were removed": not rules["keep_numbers"],
        f"{rules['stop_words']:,} stop words were removed": rules["stop_words"],
        "words were reduced to their Snowball stems": rules["stems"],
        "words were lemmatised": rules["lemmas"],
        f"only the parts of speech {_listed(rules['pos'])} were kept": rules["pos"],
        f"{rules['phrases']:,} phrases were joined": rules["phrases"],
        f"terms were runs of {_listed(rules['ngrams'], 'or')} words": rules["ngrams"] != [1],
    }
    clauses = _listed([clause for clause, applies in done.items() if applies])
    yield f"The text was lower-cased and cut into words{f'; {clauses}' * bool(clauses)}."


def _analysis(step: Step, settings: dict[str, Any]) -> Iterator[str]:
    groups = _listed(settings.get("by", ()))
    match step["step"]:
        case "count":
            yield f"Terms were counted{f' by {groups}' * bool(groups)}."
        case "tf-idf":
            yield f"Terms were weighted by tf-idf{f', with each {groups} as one document' * bool(groups)}."
        case "distinctive":
            yield f"The terms of each {groups} were ranked by weighted log-odds (Monroe et al., 2008)."
        case "pairs":
            unit = f"windows of {settings['window']} tokens" if settings["window"] else groups or "documents"
            yield f"Co-occurrence within {unit} was measured by the phi coefficient."
        case "sentiment":
            yield f"Sentiment was scored with {_LEXICONS.get(settings['lexicon'], 'a custom lexicon')}."
        case "topics" | "choose-k":
            yield from _fit(step, settings)
        case "effects":
            errors = f", with standard errors clustered by {step['unit']}" if step["unit"] else ""
            yield f"Topic shares were regressed on {settings['formula']} by least squares{errors}."
        case "wording":
            yield f"The wording of each topic was compared by {groups}, with weighted log-odds."
        case "compare" if groups:
            yield f"Mean topic shares were compared by {groups}."
        case "classify":
            features = (
                "topic shares" if settings["model"] else f"the tf-idf weights of {step['features']:,} terms"
            )
            test = (
                f"by {settings['folds']}-fold cross-validation"
                if settings["folds"]
                else f"on {step['tested']:,} others"
            )
            yield (
                f"A {_LEARNERS[settings['method']]} was trained on {features} in {step['training']:,} "
                f"labelled documents{f', and tested {test}' * bool(step['tested'])}."
            )
        case "embed":
            yield (
                f"Word2Vec vectors (Mikolov et al., 2013) of {settings['dimensions']} dimensions were "
                f"learnt for {step['terms']:,} terms by {settings['method']}, with a window of "
                f"{settings['window']} and {step['iterations']} passes."
            )


def _fit(step: Step, settings: dict[str, Any]) -> Iterator[str]:
    how = f"Spark MLlib's {settings['optimizer']} optimiser"
    if settings["engine"] == "gibbs":
        priors = ", with optimised priors" * bool(settings["optimize_interval"])
        how = f"{step['sweeps']:,} sweeps of collapsed Gibbs sampling{priors}"
    yield (
        f"A latent Dirichlet allocation model (Blei et al., 2003) of {step.get('k', settings['k'])} "
        f"topics over {step['terms']:,} terms was fitted by {how} (seed {settings['seed']})."
    )
    if step["step"] == "choose-k":
        yield f"Held-out perplexity and coherence chose that number from {_listed(settings['k'])}."


def _listed(values: Any, last: str = "and") -> str:
    *first, final = list(map(str, values)) or [""]
    return f"{', '.join(first)} {last} {final}" if first else final
