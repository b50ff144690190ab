import click

from benchmarks.kernel import kernel
from benchmarks.main_job import main_job
from benchmarks.quality import quality
from benchmarks.race import race

if __name__ == "__main__":
    click.Group(
        "benchmarks", [race, kernel, quality, main_job], help="Measure against peers, on a quiet machine."
    )()
