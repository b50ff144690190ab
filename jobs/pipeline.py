"""Run a YAML pipeline: spark-submit jobs/pipeline.py conf/wikipedia.yaml [--set NAME=VALUE]."""

import sys

from textmine_spark.cli import main

main(["run", *sys.argv[1:]])
