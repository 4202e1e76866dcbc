# `quarto render` here writes the reports into reports/.
project:
  pre-render: _shrinkage.py
  post-render: _shrinkage.py after
  render: ["*.qmd", "!/templates/"]
  output-dir: reports
metadata-files: [.shrinkage/report.yml]

# Every option in `shrinkage report --help` is also a setting here.
shrinkage:
  # The samples are simulated. Put your own files in their place.
  data: data/simulated-putts-train.csv
  test: data/simulated-putts-test.csv

  # What the report calls things; otherwise "player" and "attempt".
  # words: {player: golfer, attempt: putt}
  author: A Student
  # course: Your course
  # More estimators, ours or your own.
  # also: [sure, "mine.py:laplace"]
