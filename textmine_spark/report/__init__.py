"""One HTML page, drawn from the run record and the small tables that steps store."""
