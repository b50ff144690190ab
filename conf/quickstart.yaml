# The main job, on the State of the Union addresses. scripts/quickstart saves them and runs this.
input: results/sotu.parquet
out: results/quickstart
tokenize: {language: en}
steps:
  - {step: tf-idf, by: president}
  - {step: sentiment}
  # These documents are long, so words such as "government" are in nearly all of them.
  - {step: topics, k: 20, min_docs: 5, max_doc_share: 0.8}
  - {step: compare, model: topics, over: year, period: decade}
