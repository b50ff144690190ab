"""Term counts and weights."""
