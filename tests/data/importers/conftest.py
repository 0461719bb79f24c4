import pytest

import gazeway


@pytest.fixture
def read(tmp_path):
    """Load a text as the file log.csv."""

    def read_text(text, encoding="utf-8", **options):
        (tmp_path / "log.csv").write_bytes(text.encode(encoding))
        return gazeway.load(tmp_path / "log.csv", **options)

    return read_text


@pytest.fixture
def study(tmp_path):
    """Write texts or bytes under their paths, and return the folder that holds them."""

    def write(files):
        for name, content in files.items():
            path = tmp_path / "study" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / "study"

    return write
