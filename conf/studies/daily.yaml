# A daily job on a data lake, whose folder has a partition such as day=2027-01-02/ for each day.
#   Once:       textmine topics lake/ --k 40 --out models/
#   Every day:  textmine run conf/studies/daily.yaml --set lake=lake/ --set model=models/topics
input: ${lake}
out: results/daily
# Only new and changed days are read, and a deleted day's results go.
incremental: true
# A day that looks broken fails the run, and the published tables stay as they were.
min_documents: 10
max_empty_share: 0.5
max_unknown_share: 0.5
steps:
  - tokenize
  - sentiment
  # Also writes the table `drift`: watch it, and refit with --start-from once it climbs.
  - {step: apply, model: "${model}"}
