import subprocess

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from pins import REQUIREMENTS, ROOT

from vtlive.errors import VtliveError
from vtlive.extras import import_extra

LINES = (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()[1:]
PINNED = {canonicalize_name(name): version for name, version in (line.split("==") for line in LINES)}


@pytest.mark.parametrize("requirement", list(map(Requirement, REQUIREMENTS)), ids=lambda each: each.name)
def test_a_dependency_is_bounded_on_both_sides_and_pinned_within_them(requirement):
    assert {each.operator for each in requirement.specifier} in ({">=", "<"}, {"=="})
    assert PINNED[canonicalize_name(requirement.name)] in requirement.specifier


def test_a_missing_extra_is_installed_from_the_clone():
    with pytest.raises(VtliveError, match=r'pip install "\.\[fit\]"'):
        import_extra("no_such_module", "fit")


def test_nothing_tells_users_to_install_us_by_name():
    by_name = r"pip install +(-[A-Za-z-]+ +)*[\"']?vtlive"
    found = subprocess.run(["git", "grep", "-nE", by_name], cwd=ROOT, capture_output=True, text=True)
    assert found.stdout == ""
