import pytest

from vtlive.files import read_phones


@pytest.fixture
def read(tmp_path):
    """Save an annotation, and give its phones as (symbol, duration_ms)."""

    def read(name, text, encoding="utf-8", **options):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return [(each.phone.symbol, round(each.duration_ms, 3)) for each in read_phones(tmp_path / name, **options)]

    return read
