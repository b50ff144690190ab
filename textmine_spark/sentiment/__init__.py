"""Sentiment scores for documents."""
