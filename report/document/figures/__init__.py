"""Figures. The templates ask for them by name, and supply their words."""
