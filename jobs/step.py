"""Run one step: spark-submit jobs/step.py topics reviews/ --k 40 --out run/."""

from textmine_spark.cli import main

main()
