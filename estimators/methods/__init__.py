"""The estimators: functions from `Counts` to `Shrinkage`."""
