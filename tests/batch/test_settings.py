"""Faults in options and YAML. None of these starts Spark."""

import subprocess
import sys

import pytest

import textmine_spark as tm
from tests.conftest import ROOT
from textmine_spark.batch.pipeline import Pipeline

CLEAN = "input: in\nout: out\nsteps:\n  - {step: tf-idf, max_terms: 5}\n"


@pytest.fixture
def read(tmp_path):
    def read_yaml(content, **variables):
        (file := tmp_path / "job.yaml").write_bytes(content.encode() if isinstance(content, str) else content)
        return Pipeline.from_file(file, variables)

    return read_yaml


def test_all_faults_in_a_file_come_at_once(read):
    content = """
input: lake/${day}
outt: results
tokenize: {langauge: en}
steps:
  - {step: topcs}
  - {step: topics, k: many, engine: gibs, iteration: 5}
  - {step: topics}
"""
    with pytest.raises(tm.SettingsError) as raised:
        read(content)
    for told in ["--set day=", "'out'?", "'language'?", "'topics'?", "'many'", "'gibbs'?", "'iterations'?"]:
        assert told in str(raised.value)
    assert "also called 'topics'" in str(raised.value)


def test_all_faults_in_a_command_come_at_once(textmine):
    status, told = textmine("topics", "in", "--k", "1", "--iteratons", "5", "--stop-words", "englsh")
    assert status == 2
    for part in ["'out' is required", "'k' should be greater", "'iterations'?", "'english'?"]:
        assert part in told


def test_python_reports_the_same_faults():
    with pytest.raises(tm.SettingsError, match=r"(?s)'k' should be greater.*'iterations'\?"):
        tm.LDA(k=1, iteratons=5)


def test_a_fault_is_told_without_importing_spark_or_a_traceback():
    command = [sys.executable, "-X", "importtime", "-m", "textmine_spark", "topics", "in", "--out=x", "--k=0"]
    ended = subprocess.run(command, capture_output=True, text=True, check=False)
    assert ended.returncode == 2
    assert not {"pyspark", "numba", "Traceback"} & set(ended.stderr.split())


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace(" ", "\xa0"),
        "---\n# My job\n\n" + CLEAN,
        "Input: [in]\nOUT: 'out'\nSteps:\n- Step: TF_IDF\n  Max-Terms: '5'\n",
    ],
)
def test_a_file_reads_as_people_save_it(read, content):
    assert read(content).steps == read(CLEAN).steps


def test_values_stay_as_typed(read):
    pipeline = read(
        "input: 007\nout: 2027-01-02\nsteps: [{step: count, language: no, stop_words: [on, null]}]"
    )
    options = pipeline.steps[0].options
    assert (pipeline.settings.input, pipeline.settings.out) == (("007",), "2027-01-02")
    assert (options.language, options.stop_words) == ("no", ("on", "null"))


def test_a_variables_value_stays_text(read):
    pipeline = read(
        "variables: {k: 3}\ninput: a/${day}\nout: b\nsteps:\n- step: topics\n  k: ${k}", day="x: ${k}"
    )
    assert (pipeline.settings.input, pipeline.steps[0].options.k) == (("a/x: ${k}",), 3)


def test_a_dict_takes_variables_too():
    pipeline = Pipeline.from_mapping({"input": "a", "out": "b/${day}", "steps": ["count"]}, {"day": "x"})
    assert pipeline.settings.out == "b/x"


def test_later_steps_follow_a_tokenize_step(read):
    options = (
        read("input: a\nout: b\nsteps: [{step: tokenize, language: de, text: body}, count]").steps[1].options
    )
    assert (options.language, options.text) == ("de", "body")


def test_a_step_overrides_the_pipelines_tokenizer(read):
    steps = read(
        "input: a\nout: b\ntokenize: {language: de}\nsteps: [count, {step: tf-idf, language: fr}]"
    ).steps
    assert [step.options.language for step in steps] == ["de", "fr"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "not a pipeline"),
        ("steps:\n\t- count", "line 2.*Indent with spaces"),
        (CLEAN + "out: other", "'out' is given twice"),
        ("input: a\nout: b\nsteps: [{step: count, name: ../up}]", "becomes a folder"),
        ("input: a\nout: b\nsteps: [count, {step: apply, model: count}]", "makes no model"),
        ("input: a\nout: b\nsteps: [{step: topics, k: 3, alpha: [1, 2]}]", "one number or k = 3"),
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(9)), "expands"),
    ],
)
def test_a_faulty_file_names_its_cause(read, content, message):
    with pytest.raises(tm.SettingsError, match=message):
        read(content)


@pytest.mark.parametrize("name", ["quickstart", "wikipedia"])
def test_the_shipped_pipelines_are_the_main_job(name):
    steps = Pipeline.from_file(ROOT / "conf" / f"{name}.yaml", {}).steps
    assert [step.kind for step in steps[:3]] == ["tf-idf", "sentiment", "topics"]
