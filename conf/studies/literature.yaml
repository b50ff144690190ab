# Novels with a row for each line, and the columns `book` and `line_number`, as Jane Austen's come.
#   textmine run conf/studies/literature.yaml --set corpus=austen.parquet
input: ${corpus}
out: results/literature
# Lines become books, and books chapters.
join_by: book
order_by: line_number
split_into: chapters
steps:
  - {step: count, by: book}
  - {step: tf-idf, by: book}
  # An arc needs finer pieces than chapters. In Austen, "miss" is a title.
  - {step: sentiment, name: bing, lexicon: bing, exclude: miss, by: book, split_into: paragraphs}
  - {step: sentiment, name: afinn, lexicon: afinn, exclude: miss, by: book, split_into: paragraphs}
  # A topic for each book and one for what they share, without common words: do they find the books again?
  - {step: topics, k: 7, max_doc_share: 0.25}
  - {step: compare, model: topics, by: book}
