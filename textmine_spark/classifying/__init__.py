"""Learning labels from labelled documents, and coding others."""
