# A transcript with a row for each line, and the columns `character`, `book` and `chapter`.
#   textmine run conf/studies/dialogue.yaml --set corpus=appa.parquet
input: ${corpus}
out: results/dialogue
where: character != 'Scene Description'
steps:
  - {step: count, ngrams: 1-5}
  - {step: sentiment, by: character}
  # A line is too short to have topics, so a document is all that one character says in an episode.
  - step: choose-k
    join_by: [book, chapter, character]
    verse: true
    ngrams: 1-5
    max_terms: 5000
    k: [4, 12, 100]
