"""From rows to the documents to study: chosen, joined, cleaned and split."""
