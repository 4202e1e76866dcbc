# `quarto render` here writes the reports into reports/.
project:
  pre-render: _shrinkage.py
  render: ["/*.qmd"]

# Every option in `shrinkage report --help` is also a setting here.
shrinkage:
  # title: Predicting second-half putting
  # author: Your name
  # course: Your course

  # The samples are simulated. Put your own files in their place.
  data: data/simulated-putts-train.csv
  test: data/simulated-putts-test.csv
  # For a report per season, use one file and no test: try data/simulated-kicks.csv.
  # column: {player: kicker, successes: made, period: half}
  # split: 1

  # What the report calls things; otherwise "player" and "attempt".
  # words: {player: golfer, attempt: putt}
