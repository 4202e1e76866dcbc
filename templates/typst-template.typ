// The look of the PDF. Pandoc reads this file first, and puts the document's options in place of
// whatever stands between dollar signs. So a dollar sign that is meant for Typst must be doubled.
#let rule = 0.6pt + luma(40)

// The words of some content, without their styles.
#let plain-text(it) = {
  if it.has("text") {
    it.text
  } else if it.has("children") {
    it.children.map(plain-text).join()
  } else if it.has("body") {
    plain-text(it.body)
  } else if it.func() == smartquote {
    "'"
  } else {
    " "
  }
}

// A colour from the front matter: a name such as blue, or a code such as #005a8c.
#let colour(it) = {
  let name = plain-text(it)
  if name.starts-with("#") { rgb(name) } else { eval(lower(name)) }
}

$if(highlighting-definitions)$
// Pandoc's own box for highlighted code fits the longest line, with no padding.
#let tight-listing = Skylighting
#let Skylighting(..arguments) = {
  set block(width: 100%, inset: 8pt, radius: 2pt)
  tight-listing(..arguments)
}
$endif$

// Whether content is only words, which can be moved into a block of their own with no harm.
#let is-prose(it) = {
  // A numbered list would start again at 1 if its last items were set apart.
  if it.func() in (figure, image, table, grid, pagebreak, raw, enum.item) { return false }
  if it.has("children") { return it.children.all(is-prose) }
  if it.has("body") and type(it.body) == content { return is-prose(it.body) }
  // What these hold is not known yet.
  repr(it.func()) not in ("context", "layout", "styled")
}

// So that no page holds one stray line, the closing paragraphs stay together. They may hang into
// the bottom margin by `overhang`, if that saves a page.
#let without-stray-line(body, overhang) = {
  if not body.has("children") { return body }
  let paragraphs = body.children.split(parbreak()).map(each => each.join()).filter(it => it != none)
  let closing = ()
  while paragraphs.len() > 0 and closing.len() < 6 and is-prose(paragraphs.last()) {
    closing.insert(0, paragraphs.pop())
  }
  let joined(paragraphs) = paragraphs.map(it => it + parbreak()).join()
  joined(paragraphs)
  context {
    let last(count) = [#joined(closing.slice(closing.len() - count))]
    let height(count) = measure(last(count), width: 6in).height
    // Keep about four lines together, but never so much that it would leave a large gap.
    let count = 0
    while count < closing.len() and height(count) < 50pt and height(count + 1) < 2.5in {
      count += 1
    }
    if height(count) == 0pt { return joined(closing) }
    joined(closing.slice(0, closing.len() - count))
    // Footnotes stand where the lines would hang.
    let inset = (bottom: if query(footnote).len() == 0 { -overhang } else { 0pt })
    block(width: 100%, breakable: false, inset: inset, last(count))
  }
}

#let report(paper: "us-letter", title: none, subtitle: none, author: none, body) = {
  set document(title: title, keywords: ($for(keywords)$plain-text([$keywords$]),$endfor$))
  set document(author: plain-text(author)) if author != none

  // The page
  set page(paper: paper, columns: $if(columns)$$columns$$else$1$endif$)
  set page(numbering: $if(page-numbering)$"$page-numbering$"$else$none$endif$)
$if(margin-geometry)$
$else$
  set page(footer-descent: 45%, margin: (x: 1in, y: 0.9in) + (:
$for(margin/pairs)$
    $margin.key$: $margin.value$,
$endfor$
  ))
$endif$
$if(logo)$
  // Quarto's usual place for a logo is behind our title, so there it goes into the top margin.
  let is-usual = ($logo.location$, $logo.inset$, $logo.width$) == (left + top, 0.75in, 1.5in)
  let logo = image("$logo.path$", height: 0.45in$if(logo.alt)$, alt: "$logo.alt$"$endif$)
  set page(background: place(top + right, dx: -1in, dy: 0.25in, logo)) if is-usual
$endif$

  // Type
$if(mainfont)$
  let face = "$mainfont$"
$elseif(brand.typography.base.family)$
  let face = $brand.typography.base.family$
$else$
  let face = ()
$endif$
  set text(font: (face,).flatten() + ("Libertinus Serif", "DejaVu Sans"))
$if(fontsize)$
  let base-size = $fontsize$
$elseif(brand.typography.base.size)$
  let base-size = $brand.typography.base.size$
$else$
  let base-size = 10.5pt
$endif$
  set text(size: base-size)
  set text(lang: "$if(lang)$$lang$$else$en$endif$"$if(region)$, region: "$region$"$endif$)
  let stretch = $if(linestretch)$$linestretch$$else$1$endif$
  // Typst's leading is the gap between lines, of which the letters themselves take 0.66em.
  let leading = stretch * 1.26em - 0.66em
$if(brand.typography.base.line-height)$
$else$
  set par(leading: leading, spacing: leading + 0.35em)
$endif$
$if(mathfont)$
  show math.equation: set text(font: ($for(mathfont)$"$mathfont$",$endfor$))
$endif$
$if(codefont)$
  show raw: set text(font: ($for(codefont)$"$codefont$",$endfor$))
$elseif(monofont)$
  show raw: set text(font: "$monofont$")
$elseif(brand.typography.monospace.family)$
  show raw: set text(font: $brand.typography.monospace.family$)
$endif$
$if(section-numbering)$
  set heading(numbering: "$section-numbering$")
$endif$
  // A sentence that introduces a formula stays on the formula's page.
  show par: it => {
    let words = ("" + plain-text(it.body)).trim()
    if words.ends-with(regex(":|,|gives")) { block(sticky: true, it) } else { it }
  }
  set list(spacing: 0.7em)
$if(linkcolor)$
  show link: set text(fill: colour([$linkcolor$]))
$elseif(brand.typography.link)$
$elseif(brand.color.primary)$
$else$
  show link: set text(fill: rgb("#005a8c"))
$endif$
$if(citecolor)$
  show ref: set text(fill: colour([$citecolor$]))
$endif$
  show heading: set block(above: 1.4em, below: 0.75em, sticky: true)
  show heading.where(level: 1): set text(size: 1.24 * base-size)
  show heading.where(level: 2): set text(size: 1.05 * base-size)
  show raw.where(block: true): set block(fill: luma(246))
  show regex("(Efron–Morris|James–Stein)( [12])?|Bayes [12]"): box

  // Figures and tables
  // Without this a long captioned table overprints and loses rows. Short ones stay whole.
  show figure.where(kind: "quarto-float-tbl"): set block(breakable: true)
  show figure.where(kind: "quarto-float-tbl"): it => {
    if it.at("label", default: none) == <tbl-players> { return it }
    layout(size => block(breakable: measure(it, width: size.width).height > 4.5in, it))
  }
  show figure: set block(above: 1.2em, below: 1.2em)
  show figure.caption: it => block(width: 100%, sticky: it.position == top, {
    set text(size: 0.9 * base-size)
    align(left, it)
  })
  set table(
    inset: (x: 5pt, y: 3.6pt),
    stroke: (_, y) => if y == 0 { (top: rule) },
    fill: (_, y) => if y > 0 and calc.even(y) { luma(246) },
  )
  set table.hline(stroke: 0.4pt + luma(40))
  show table: set text(size: 0.9 * base-size, number-width: "tabular", hyphenate: false)
  show table: it => {
    // A very long word may break anywhere, so that it cannot print over the next column.
    show regex("\\S{20,}"): word => word.text.clusters().join(sym.zws)
    block(stroke: (bottom: rule), it)
  }
  show table.cell.where(y: 0): set text(weight: "bold")
  show table.cell.where(y: 0): set align(bottom)

  // The title block, and any abstract and lists of contents
  place(top, float: true, scope: "parent", clearance: 1.4em, block(width: 100%, {
    set par(leading: 0.5em, spacing: 0.7em)
    set align(left)
    par({
$if(brand.typography.headings.family)$
      set text(font: $brand.typography.headings.family$)
$endif$
$if(brand.typography.headings.color)$
      set text(fill: $brand.typography.headings.color$)
$endif$
      text(size: 1.8 * base-size, weight: "bold", title)
$if(thanks)$
      footnote(numbering: "*")[$thanks$]
      counter(footnote).update(0)
$endif$
    })
    if author != none { par(text(size: 1.14 * base-size, author)) }
    if subtitle != none { par(text(size: 1.14 * base-size, fill: luma(70), subtitle)) }
  }))
$if(abstract)$
  let abstract-title = [$if(abstract-title)$$abstract-title$$else$$labels.abstract$$endif$]
  block(inset: (x: 2em), below: 1.4em)[#strong[#abstract-title.] $abstract$]
$endif$
$if(toc)$
  block(below: 1.6em, outline(
    title: $if(toc-title)$[$toc-title$]$else$auto$endif$,
    depth: $if(toc-depth)$$toc-depth$$else$3$endif$,
    indent: $if(toc-indent)$$toc-indent$$else$1.2em$endif$,
  ))
$endif$
$if(lof)$
  outline(
    title: [$if(crossref.lof-title)$$crossref.lof-title$$else$Figures$endif$],
    target: figure.where(kind: "quarto-float-fig"),
  )
$endif$
$if(lot)$
  outline(
    title: [$if(crossref.lot-title)$$crossref.lot-title$$else$Tables$endif$],
    target: figure.where(kind: "quarto-float-tbl"),
  )
$endif$

  // A margin of the user's own may have no room to spare.
  without-stray-line(body, $if(margin)$0pt$else$22pt$endif$)
}
