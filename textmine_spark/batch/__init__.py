"""Pipelines: their settings, their runner, and the record of a run."""
