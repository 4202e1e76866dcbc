  # The tables, the plot and the values come from your functions in answers.py.
  kind: exercise
  # The samples are simulated. Put your own files in their place.
  data: data/simulated-putts-train.csv
  test: data/simulated-putts-test.csv

  # What the report calls things; otherwise "player" and "attempt".
  # words: {player: golfer, attempt: putt}
  # author: Your name
  # course: Your course
