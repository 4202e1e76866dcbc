from estimators.counts import Attempts as Attempts
from estimators.counts import Record as Record
