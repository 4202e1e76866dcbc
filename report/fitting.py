"""Where seasons meet estimators. Each fit is made once, and sees nothing later than its cut."""

from estimators import Fit
from report.season import Input, Season
from report.settings import Settings


class League:
    """Every season that was read, and the fits that have been made to them."""

    def __init__(self, read: Input, settings: Settings) -> None:
        self.read, self.settings = read, settings
        self._fits: dict[tuple[Season, str, str], Fit] = {}

    def fit(self, season: Season, method: str, formulas: str | None = None) -> Fit:
        key = season, method, formulas or self.settings.formulas
        if key not in self._fits:
            self._fits[key] = season.fit(*key[1:])
        return self._fits[key]
