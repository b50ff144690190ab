import re

import pytest

from scripts import write_reference
from tests.conftest import ROOT


def test_the_reference_is_what_the_options_say():
    assert write_reference.PAGE.read_text("utf-8") == write_reference.page(), "Run scripts/write_reference.py"


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
