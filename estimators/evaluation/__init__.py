"""How well estimators did, and why."""
