# Bills whose column `label` is a policy area. Rows without one are coded too.
#   textmine run conf/studies/policy.yaml --set corpus=uscongress.parquet
# Then, for any number of new documents:
#   textmine apply wikipedia_1m --model results/policy/classify --out results/coded
input: ${corpus}
out: results/policy
# A title that recurs would be tested on itself.
drop_duplicates: true
steps:
  - {step: distinctive, by: label}
  - {step: classify, label: label, folds: 10}
