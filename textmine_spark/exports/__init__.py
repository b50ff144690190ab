"""Tables and topic models as the files that other programs read."""
