# Political blogs' posts, with the columns `rating` (their leaning), `blog` and `day` (of the year).
#   textmine run conf/studies/blogs.yaml --set corpus=poliblog5k/documents.parquet
input: ${corpus}
out: results/blogs
steps:
  - {step: choose-k, k: [10, 20, 40]}
  - {step: judge, model: choose-k}
  # Posts count as independent, so this compares these blogs. For blogs in general, add `unit: blog`.
  - {step: effects, model: choose-k, formula: rating + s(day)}
  - {step: wording, model: choose-k, by: rating}
  - {step: compare, model: choose-k, by: blog}
