"""What results show in a notebook, and the manual's examples."""

import re
from html.parser import HTMLParser

import pytest

import askless
from support import REPOSITORY, blobs

X, Y = blobs(300)
HOSTILE = ['"></iframe><script>', "b", "c"]
LABELS = [HOSTILE[number] for number in Y]
CALLS = {
    "replay": lambda: askless.replay(X, LABELS),
    "label": lambda: askless.label(X, LABELS.__getitem__, seed=1),
    "curve": lambda: askless.curve(X, LABELS),
    "tune": lambda: askless.tune(
        X[:30], LABELS[:30], kernels=["linear", "linear:1,0"], warm=0
    ),
}


@pytest.mark.parametrize("name", CALLS)
def test_a_notebook_gets_the_page_in_a_frame_and_nothing_else(name):
    result, parser, tags = CALLS[name](), HTMLParser(), []
    parser.handle_starttag = lambda tag, attributes: tags.append(
        (tag, dict(attributes))
    )
    parser.feed(result._repr_html_())
    [(tag, attributes)] = tags
    assert tag == "iframe" and "sandbox" in attributes
    page = attributes["srcdoc"]
    assert page == result.to_html() and "<style>" in page and "<script>" not in page
    assert len(repr(result)) < 80 < len(str(result))


def test_the_manuals_examples_run_in_order():
    manual = (REPOSITORY / "docs/python.md").read_text()
    examples = re.findall(r"^```python\n(.*?)^```", manual, re.DOTALL | re.MULTILINE)
    assert len(examples) >= 5
    names = {}
    for example in examples:
        exec(example, names)


def test_every_public_name_is_there_and_documented():
    assert all(getattr(askless, name).__doc__ for name in askless.__all__)
    assert not hasattr(askless, "Stream")
