import doctest
import importlib.metadata
import inspect
import re

import pytest

import libpfm


def test_the_examples_of_the_manual_run(root):
    page = re.sub("^```.*$", "", (root / "docs/python.md").read_text(), flags=re.MULTILINE)
    examples = doctest.DocTestParser().get_doctest(page, {}, "python.md", None, 0)
    result = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE).run(examples)
    assert (result.failed, result.attempted > 15) == (0, True)


@pytest.mark.parametrize("module", [libpfm, libpfm._counting, libpfm._regions])
def test_the_examples_of_the_docstrings_run(module):
    result = doctest.testmod(module)
    assert (result.failed, result.attempted > 0) == (0, True)


def test_all_that_is_public_is_exported_and_has_a_docstring():
    assert {name for name in vars(libpfm) if not name.startswith("_")} == set(libpfm.__all__)
    assert all(inspect.getdoc(getattr(libpfm, name)) for name in libpfm.__all__)


def test_the_versions_agree(root):
    version = re.search('^version = "(.*)"', (root / "Cargo.toml").read_text(), flags=re.MULTILINE)[1]
    assert libpfm.__version__ == importlib.metadata.version("libpfm-perfmon") == version
