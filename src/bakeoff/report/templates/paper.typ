#let doc = json(bytes(sys.inputs.content))

#set document(title: doc.title, author: doc.authors, date: none)
#set page(paper: "a4", margin: (x: 2.1cm, y: 2.3cm), numbering: "1")
#set text(font: "Libertinus Serif", size: 10.5pt, lang: "en")
#set par(justify: true)
#set heading(numbering: "1.1")
#show heading: set block(above: 1.4em, below: 0.8em)

// A long name with no space in it may break at its joints, rather than run off the page.
#let joint = regex("[^\\s][\\p{Ll}\\d]{0,13}[_./]?")
#let breakable(string) = string.replace(regex("\S{22,}"), run => run.text.replace(joint, part => part.text + "\u{200B}"))

#let caption(item) = text(size: 9pt)[*#item.label.* #breakable(item.caption)]

#let results-table(item) = layout(area => {
  let n = item.header.len()
  let cell(entry, at) = {
    let body = if item.left.at(at) { breakable(entry.text) } else { entry.text.replace(" ", "\u{A0}") }
    if entry.bold { strong(body) } else { body }
  }
  let build(size, columns) = {
    set text(size: size, hyphenate: true)
    set par(justify: false, leading: 0.45em)
    table(
      columns: columns,
      stroke: none,
      inset: (x: 0.4em, y: 0.32em),
      align: (x, y) => (if item.left.at(x) { left } else { right }) + (if y == 0 { bottom } else { top }),
      table.header(
        table.hline(stroke: 0.8pt),
        ..item.header.map(name => strong(breakable(name))),
        table.hline(stroke: 0.4pt),
      ),
      ..item.rows.map(row => row.enumerate().map(((at, entry)) => cell(entry, at))).flatten(),
      table.hline(stroke: 0.8pt),
    )
  }
  let natural = measure(build(9pt, n)).width
  let size = calc.max(if n > 8 { 7pt } else { 8pt }, calc.min(9pt, 9pt * (area.width / natural) * 0.99))
  block(breakable: item.rows.len() > 14, above: 1.4em, below: 1.4em, width: 100%, {
    block(sticky: true, below: 0.6em, caption(item))
    align(center, build(size, n))
  })
})

#align(center)[
  #set par(justify: false)
  #text(size: 17pt, weight: "bold", hyphenate: false, breakable(doc.title))

  #doc.authors.join(", ")

  #breakable(doc.subtitle)
]

#pad(x: 1cm, y: 0.4cm)[
  #set text(size: 9.5pt)
  #align(center, strong[Abstract])
  #breakable(doc.overview)

  #set text(size: 8.5pt)
  #for finding in doc.abstract.filter(each => not (each.in_overview or each.for_author)) {
    par[*#finding.lead.* #breakable(finding.text)]
  }
]

#let in-appendix = false
#for item in doc.blocks {
  if item.kind == "heading" {
    if item.starts_appendix {
      pagebreak()
      in-appendix = true
      counter(heading).update(1)
    }
    let plain = item.starts_appendix or item.text == "References"
    heading(level: item.level, numbering: if plain { none } else if in-appendix { "A.1" } else { "1.1" }, item.text)
  } else if item.kind == "paragraph" {
    block(sticky: item.leads_in, par(breakable(item.text)))
  } else if item.kind == "list" {
    text(size: 9.5pt, list(..item.entries.map(breakable)))
  } else if item.kind == "table" {
    block(above: 1.4em, below: 1.4em, results-table(item))
  } else if item.kind == "figure" {
    block(breakable: false, above: 1.4em, below: 1.4em, width: 100%, {
      align(center, image("/figures/" + item.name + ".pdf", width: item.inches * 1in, alt: item.caption))
      caption(item)
    })
  }
}
