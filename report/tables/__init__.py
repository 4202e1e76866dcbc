"""Each table of results, built once, and its CSV and JSON."""
