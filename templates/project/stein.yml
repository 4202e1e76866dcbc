  kind: stein
  # Efron and Morris's 18 batters. Try brown-2005 too, or put `data: YOUR.csv` in this line's place.
  dataset: efron-morris

  # What the report calls things; otherwise "player" and "attempt".
  # words: {player: batter, attempt: at-bat}
  # author: Your name
  # course: Your course
