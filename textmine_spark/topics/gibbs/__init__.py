"""Collapsed Gibbs sampling whose result depends only on the data, the settings and the seed."""
