import pytest

from hands.real_clip import real_clip


@pytest.fixture(scope="session")
def clip(outside_data):
    return real_clip(outside_data)


@pytest.fixture
def pickplay():
    """Runs a command in this process, and returns its result. A refusal is raised."""
    from typer.testing import CliRunner

    from robot_bringup.cli import app

    return lambda *words: CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
