"""Find, install and run Quarto, and answer when Quarto calls back."""
