from estimators.ranking import Difference as Difference
