import pytest

from estimators.methods.auto import model


@pytest.fixture
def no_outliers(monkeypatch):
    """For comparisons with the textbook models, which have none."""
    monkeypatch.setitem(model.TERMS, "outliers", model.Term("logit_outliers", -70, 0))
