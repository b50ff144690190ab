# Open answers from an experiment, with the columns `treatment` and `pid_rep`, from Democrat (0) to Republican (1).
#   textmine run conf/studies/survey.yaml --set corpus=gadarian.parquet
input: ${corpus}
out: results/survey
tokenize: {stems: true}
steps:
  # So few words need a larger share held out.
  - {step: choose-k, k: [2, 3, 5, 10], hold_out: 0.3}
  # Three, as in the published analysis, and from all the answers.
  - {step: topics, k: 3}
  - {step: effects, model: topics, formula: treatment * pid_rep}
  - {step: wording, model: topics, by: treatment}
