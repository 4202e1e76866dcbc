import pytest

from estimators.methods.auto import model


@pytest.fixture
def no_outliers(monkeypatch):
    """For comparisons with the textbook models, which have none."""
    monkeypatch.setattr(model, "CHANCE_OF_OUTLIER", 1e-30)
