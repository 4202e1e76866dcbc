"""Put findings into words and figures, as Markdown for Quarto."""
