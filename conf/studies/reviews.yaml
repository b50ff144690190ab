# Film reviews, with their stars in the column `rating`.
#   textmine run conf/studies/reviews.yaml --set corpus=imdb_50k.parquet
input: ${corpus}
out: results/reviews
steps:
  # Does VADER's mean score rise with the stars?
  - {step: sentiment, by: rating}
  # "movie" and "film" are in most reviews, and would lead every topic.
  - {step: topics, k: 40, max_doc_share: 0.2}
  - {step: compare, model: topics, by: rating}
  - {step: pairs, window: 10}
  - {step: embed, terms: [awful, plot, actress, horror]}
  - {step: search, query: haunted house ghost, ranking: tf-idf}
