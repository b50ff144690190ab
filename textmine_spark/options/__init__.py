"""Every step's options, defined once. Nothing here imports Spark or Numba.

The command's flags, YAML validation, Spark ML Params, Python signatures and the reference page
all derive from these classes.
"""
