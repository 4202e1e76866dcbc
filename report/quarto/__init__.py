"""Find and install Quarto, and answer when Quarto calls back."""

PREPARED = "SHRINKAGE_PREPARED"
"""Set for a Quarto that we started, whose pre-render and post-render have nothing left to do."""
