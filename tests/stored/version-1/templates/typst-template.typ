// The look of the PDF. Pandoc reads this file first, so a dollar sign must be doubled.
#let rule = 0.6pt + luma(40)

#let plain-text(it) = {
  if it.has("text") { it.text } else if it.has("children") { it.children.map(plain-text).join() }
  else if it.has("body") { plain-text(it.body) } else if it.func() == smartquote { "'" } else { " " }
}

// The first row holds the headers, which repeat on every page.
#let player-table(rows) = {
  set text(size: 8.5pt)
  let listing = table(
    columns: (auto, 1fr) + (auto,) * (rows.first().len() - 2),
    align: (x, _) => if x == 1 { left } else { right },
    inset: (x: 5pt, y: 2.8pt),
    table.header(..rows.first(), table.hline()),
    ..rows.slice(1).flatten(),
  )
  // Tags for screen readers add 2 kB a row. Past this size the HTML and the CSV serve them better.
  if rows.len() > 1000 and sys.version >= version(0, 14) { pdf.artifact(listing) } else { listing }
}

#let report(paper: "us-letter", title: none, subtitle: none, author: none, body) = {
  set document(title: title, author: if author == none { () } else { plain-text(author) })
  set page(paper: paper, margin: (x: 1in, y: 0.9in), numbering: "1")
  set text(font: ("Libertinus Serif", "DejaVu Sans"), size: 10.5pt, lang: "en")
  set par(leading: 0.6em, spacing: 0.95em)
  // A sentence that introduces a formula stays on the formula's page.
  show par: it => {
    if ("" + plain-text(it.body)).trim().ends-with(regex(":|gives")) { block(sticky: true, it) } else { it }
  }
  set list(spacing: 0.7em)
  show link: set text(fill: rgb("#005a8c"))
  show heading: set block(above: 1.4em, below: 0.75em, sticky: true)
  show heading.where(level: 1): set text(size: 13pt)
  show heading.where(level: 2): set text(size: 11pt)
  show raw.where(block: true): set text(size: 7pt)
  show raw.where(block: true): set block(fill: luma(246))
  set raw(theme: none)
  show regex("(Morris|Bayes) [12]"): box

  // Without this a long captioned table overprints and loses rows. Short ones stay whole.
  show figure.where(kind: "quarto-float-tbl"): set block(breakable: true)
  show figure.where(kind: "quarto-float-tbl"): it => {
    if it.at("label", default: none) == <tbl-players> { return it }
    layout(size => block(breakable: measure(it, width: size.width).height > 4.5in, it))
  }
  show figure: set block(above: 1.2em, below: 1.2em)
  show figure.caption: it => block(width: 100%, sticky: it.position == top, {
    set text(size: 9.5pt)
    align(left, it)
  })
  set table(
    inset: (x: 5pt, y: 3.6pt),
    stroke: (_, y) => if y == 0 { (top: rule) },
    fill: (_, y) => if y > 0 and calc.even(y) { luma(246) },
  )
  set table.hline(stroke: 0.4pt + luma(40))
  show table: set text(size: 9.5pt, number-width: "tabular", hyphenate: false)
  show table: it => {
    // A very long word may break anywhere, so that it cannot print over the next column.
    show regex("\\S{20,}"): word => word.text.clusters().join(sym.zws)
    block(stroke: (bottom: rule), it)
  }
  show table.cell.where(y: 0): set text(weight: "bold")
  show table.cell.where(y: 0): set align(bottom)

  block(below: 1.4em, {
    set par(spacing: 0.7em)
    par(text(size: 19pt, weight: "bold", title))
    if author != none { par(text(size: 12pt, author)) }
    if subtitle != none { par(text(size: 12pt, fill: luma(70), subtitle)) }
  })
  body
}
