import pytest
from lark import Lark

from interp.language.parser_cache import cached_parser


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))

    def load(grammar):
        """The tokens of "ab", and whether the parser had to be built."""
        built = []
        parser = cached_parser("g", grammar, lambda: built.append(1) or Lark(grammar, parser="lalr"))
        return parser.parse("ab").children, bool(built)

    return load


def test_a_parser_is_built_once_for_each_grammar(load):
    assert load("start: /\\w/+") == (["a", "b"], True)
    assert load("start: /\\w/+") == (["a", "b"], False)
    assert load("start: /\\w+/") == (["ab"], True)


def test_a_damaged_cache_is_rebuilt(load, tmp_path):
    load("start: /\\w+/")
    (path,) = (tmp_path / "dostat").iterdir()
    path.write_bytes(path.read_bytes()[:200])
    assert load("start: /\\w+/") == (["ab"], True)
    assert load("start: /\\w+/") == (["ab"], False)
