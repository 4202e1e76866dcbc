  # report.qmd is made once for each season in the data.
  kind: season
  # The sample is simulated. Put your own file in its place.
  data: data/simulated-kicks.csv
  # season: [2, 3]

  # What the reports call things; otherwise "player" and "attempt".
  # words: {player: kicker, attempt: kick}
  # author: Your name
