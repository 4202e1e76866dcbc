project:
  pre-render: scripts/pre_render.py
  post-render: scripts/pre_render.py after
  render: ["/*.qmd"]
  output-dir: reports
metadata-files: [.shrinkage/report.yml]

# docs/settings.md lists every setting. With no data, the report is on simulated putts.
shrinkage:
  # author: Your name
  # course: Your course
  # data: path/to/putts-train.csv
  # test: path/to/putts-test.csv
  # words: {player: golfer, attempt: putt}
  formulas: typeset
