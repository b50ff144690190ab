"""Corpora as DataFrames: reading, ids, tokens and vocabularies."""
