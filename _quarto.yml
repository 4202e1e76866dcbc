project:
  pre-render: scripts/pre_render.py
  render: ["/*.qmd"]

# docs/settings.md lists every setting. With no data, the report is on simulated putts.
shrinkage:
  # title: Predicting second-half putting
  # author: Your name
  # course: Your course
  # data: path/to/putts-train.csv
  # test: path/to/putts-test.csv
  # words: {player: golfer, attempt: putt}
  formulas: typeset
