import click

from benchmarks.coverage import coverage
from benchmarks.findings import analyses, coherence
from benchmarks.growth import forms, growth
from benchmarks.inference import inference
from benchmarks.interfaces import interfaces, small_run
from benchmarks.kernel import kernel
from benchmarks.learning import classifiers, coding, search, vectors
from benchmarks.main_job import main_job
from benchmarks.operations import daily, endurance, limits
from benchmarks.page import page
from benchmarks.plain import plain
from benchmarks.plot import plot
from benchmarks.quality import quality
from benchmarks.race import race
from benchmarks.repeatable import repeatable
from benchmarks.scale import full_table, scale, settling
from benchmarks.steps import sentiment, tf_idf
from benchmarks.threads import threads

if __name__ == "__main__":
    click.Group(
        "benchmarks",
        [
            race,
            plot,
            scale,
            settling,
            full_table,
            plain,
            threads,
            inference,
            tf_idf,
            sentiment,
            kernel,
            quality,
            repeatable,
            main_job,
            analyses,
            coherence,
            coverage,
            classifiers,
            coding,
            vectors,
            search,
            page,
            interfaces,
            small_run,
            endurance,
            daily,
            limits,
            growth,
            forms,
        ],
        help="Measure against peers, on a quiet machine.",
    )()
