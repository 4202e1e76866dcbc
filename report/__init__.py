"""From files to reports: settings, reading, findings, figures, documents and Quarto."""
