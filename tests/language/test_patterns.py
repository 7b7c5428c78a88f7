import re

import pytest

from interp.language.patterns import reduce_compiled


@pytest.mark.parametrize("text", ["Éa 12", "(x)\n", "", "7"])
def test_a_pattern_kept_in_compiled_form_matches_as_before(text):
    pattern = re.compile(r"(?P<word>(?i:é|[a-z])+)|(?P<rest>(\d+)|(?s:\(.*))")
    make, arguments = reduce_compiled(pattern)

    def found(each):
        return [(match.lastgroup, match.span(), match.groupdict()) for match in each.finditer(text)]

    assert found(make(*arguments)) == found(pattern)
