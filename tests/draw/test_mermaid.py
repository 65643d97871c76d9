import re

import pytest

from gainwood.draw.mermaid import to_mermaid
from gainwood.words.values import printable
from support import pictured
from support.pictured import AWKWARD_TEXTS, LEARNERS


def test_mermaid_has_a_line_for_each_node(examples):
    lines = to_mermaid(pictured.weather(examples)[0]).splitlines()
    assert lines[3:6] == [
        "flowchart TD",
        '  n0("<b>outlook</b><br/>14 rows, else yes<br/>entropy 0.940, gain 0.247")',
        '  n0 -->|"overcast"| n1("<b>yes</b><br/>4 rows<br/>entropy 0")',
    ]
    assert sum("-->" in line for line in lines) == 7


@pytest.mark.parametrize("learner", LEARNERS)
def test_mermaid_labels_hold_awkward_text_only_as_codes(learner):
    source = to_mermaid(pictured.awkward(learner, "%%{init: {}}%% `x`")[0])
    labels = re.sub("</?b>|<br/>", " ", " ".join(re.findall('"([^"]*)"', source)))
    assert not set(re.sub(r"#\d+;", "", labels)) & set("<>&%$`{}\\#_*")
    decoded = re.sub(r"#(\d+);", lambda code: chr(int(code[1])), labels)
    assert "\\n" not in decoded
    for text in AWKWARD_TEXTS:
        assert printable(text) in decoded.replace("\N{WORD JOINER}", "")
