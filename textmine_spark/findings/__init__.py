"""From a fitted topic model to findings."""
