"""From the files and tables that people have, to rows."""
