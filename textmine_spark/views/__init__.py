"""The small tables that a step stores for the report, whatever the size of its results."""
