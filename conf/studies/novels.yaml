# A folder of Spanish novels, whose metadata.csv has the columns `file`, `author` and `title`.
#   textmine run conf/studies/novels.yaml --set corpus=spanish_novels
# Nouns are found by spaCy: pip install ".[pos]", and python -m spacy download es_core_news_md.
variables: {prototype: Los pazos de Ulloa, theme: iglesia cura misa}
input: ${corpus}
metadata: ${corpus}/metadata.csv
out: results/novels
split_into: segments
tokenize: {language: es, lemmas: true, pos: NOUN, spacy_model: es_core_news_md}
steps:
  - {step: topics, k: 30}
  # Each author's distinctive topics, and their course through the works.
  - {step: compare, name: authors, model: topics, by: author}
  # Do the works cluster by author, and which are nearest to the prototype?
  - {step: compare, name: works, model: topics, by: title, prototypes: "${prototype}"}
  - {step: search, model: topics, query: "${theme}"}
