"""Decide which reports are out of date, and have Quarto make them."""
