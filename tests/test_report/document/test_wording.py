"""What the coursework report says about constructed seasons."""

import pytest
from lab_seasons import SEASONS
from wording import filled
