# The main job, on a million paragraphs of Wikipedia.
# For another corpus: textmine run conf/wikipedia.yaml --input FOLDER --out FOLDER
input: ../shared/data/wikipedia_1m
out: results/wikipedia
tokenize: {language: en}
steps:
  - {step: tf-idf}
  - {step: sentiment}
  - {step: topics, k: 100}
