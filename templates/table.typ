// Sets a table that fills the line. The first of `rows` holds the headings, and a row of one cell
// is a break, such as "12 more". The column `widest` takes the width that the others leave.
// `links` gives the address to which a text leads, if it stands in the column `linked`.
let data-table(rows, alignments: (), widest: 0, among: 0, links: (:), linked: 0) = {
  let count = alignments.len()
  let (size, padding) = if among > 100 {
    (7.5pt, 1.35pt)
  } else if among > 15 {
    (7.8pt, 1.85pt)
  } else if count > 8 {
    (8.5pt, 2.7pt)
  } else {
    (9pt, 2.7pt)
  }
  let is-break(row) = row.len() < count
  let cells(row) = if is-break(row) {
    ([],) * widest + (table.cell(colspan: count - widest, align: left, emph(row.first())),)
  } else {
    let cell = row.at(linked)
    if cell in links { row.at(linked) = link(links.at(cell), cell) }
    row
  }
  let typeset(rows, size, widest-width, gap) = {
    show table.cell: set text(size: size)
    show table.cell: set par(leading: 0.4em)
    // A footer is never divided, so the last row cannot be left alone on a page.
    let body = rows.slice(1).map(cells)
    let kept = if body.len() > 6 { 3 } else { 0 }
    let last-rows = table.footer(repeat: false, ..body.slice(body.len() - kept).flatten())
    table(
      columns: range(count).map(x => if x == widest { widest-width } else { auto }),
      align: alignments,
      inset: (_, y) => (x: gap, y: if y == 0 { 2.7pt } else { padding }),
      table.header(..rows.first(), table.hline()),
      ..body.slice(0, body.len() - kept).flatten(),
      ..if kept > 0 { (last-rows,) },
    )
  }

  // Measuring costs as much as setting, so only the rows with the longest texts are measured.
  let whole-rows = rows.slice(1).filter(row => not is-break(row))
  let longest-rows = range(count).map(x => {
    let ordered = whole-rows.sorted(key: row => -row.at(x).clusters().len())
    ordered.slice(0, calc.min(ordered.len(), if x == widest { 15 } else { 1 }))
  })
  layout(room => {
    let needed = measure(typeset((rows.first(),) + longest-rows.join(), size, auto, 0pt)).width
    // Smaller type keeps a long name on one line, down to a size that can still be read.
    let scale = calc.clamp((room.width - 6.4pt * count) / needed, 7.5pt / size, 1)
    // The width that is still left goes between the columns.
    let spare = (room.width - scale * needed).pt()
    let gap = calc.clamp(spare / (2 * count) - 0.1, 3, 18) * 1pt
    let whole = typeset(rows, scale * size, 1fr, gap)
    // Tags for screen readers add 2 kB a row. Past this size the HTML and the CSV serve better.
    if rows.len() > 1000 and sys.version >= version(0, 14) { pdf.artifact(whole) } else { whole }
  })
}
