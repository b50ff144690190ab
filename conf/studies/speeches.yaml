# German speeches, with the columns `party` and `date`.
#   textmine run conf/studies/speeches.yaml --set corpus=bundestag_speeches.parquet
# Nouns are found by spaCy: pip install ".[pos]", and python -m spacy download de_core_news_sm.
variables: {prototype: SPD, theme: Klimaschutz Energiewende}
input: ${corpus}
out: results/speeches
tokenize: {language: de, lemmas: true, pos: NOUN}
steps:
  # Forms of address, such as Kollege, are in most speeches.
  - {step: topics, k: 30, max_doc_share: 0.3}
  - {step: compare, name: parties, model: topics, by: party, prototypes: "${prototype}"}
  - {step: compare, name: quarters, model: topics, over: date, period: quarter}
  - {step: search, model: topics, query: "${theme}"}
