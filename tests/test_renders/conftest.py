import pytest
from support import make_report


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """The folder of a default run."""
    folder = tmp_path_factory.mktemp("sample")
    make_report(folder, "--to", "html,pdf,docx", SOURCE_DATE_EPOCH=1700000000)
    return folder / "reports"
