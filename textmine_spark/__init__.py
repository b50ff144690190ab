"""Text mining as Spark batch jobs."""
