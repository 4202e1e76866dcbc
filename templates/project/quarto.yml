# `quarto render` here writes the reports into reports/.
project:
  pre-render: _shrinkage.py
  post-render: _shrinkage.py after
  render: ["*.qmd", "!/templates/"]
  output-dir: reports
metadata-files: [.shrinkage/report.yml]

# Every option in `shrinkage report --help` is also a setting here.
shrinkage:
