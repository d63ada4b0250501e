// The report. bnexplore/report/pdf.py passes everything as JSON, whose strings typst never reads as markup.
#let report = json(bytes(sys.inputs.report))
#let accent = rgb("#0B5C8F")
#let quiet = luma(90)

#set document(title: report.title + ": Bayesian network report", date: none)
#set text(font: "Liberation Sans", size: 9.5pt, lang: "en", ligatures: false, hyphenate: false)
#set par(leading: 0.6em, spacing: 1em)
#set list(spacing: 0.75em)
#set page(
  paper: "a4",
  margin: (x: 15mm, top: 15mm, bottom: 18mm),
  footer: context text(8pt, quiet)[#report.program #h(1fr) #counter(page).display("1 / 1", both: true)],
)
#show heading: set text(14pt, accent)
#show heading: set block(above: 1.6em, below: 0.8em)
// A long name without spaces may break anywhere, rather than run out of its cell or off the page.
#show regex("\\S{24,}"): word => word.text.clusters().map(box).join()

#let caption(item) = text(8.5pt)[#strong(item.heading) #item.caption]

#let picture(item) = block(breakable: false, width: 100%, above: 1.2em, below: 1.6em, {
  align(center, image(bytes(item.drawing), format: "svg", width: item.width * 1pt, alt: item.heading))
  block(above: 0.6em, caption(item))
})

#let numbers(item) = block(breakable: item.rows.len() > 8, above: 1.4em, below: 1.6em, {
  block(sticky: true, below: 0.6em, caption(item))
  set text(8pt)
  set table.cell(breakable: false)
  table(
    columns: item.widths.map(width => width * 1fr),
    align: item.numeric.map(numeric => if numeric { right } else { left }),
    inset: (x: 4pt, y: 3pt),
    stroke: (_, y) => (bottom: if y == 0 { 0.7pt } else { 0.3pt + luma(200) }),
    table.header(..item.header.map(strong)),
    ..item.rows.flatten(),
  )
})

#block(below: 0.8em, text(20pt, weight: "bold", report.title))

#for note in report.notes {
  block(width: 100%, inset: 7pt, fill: rgb("#FCF2DB"), stroke: (left: 2.5pt + rgb("#D55E00")), note)
}

#for section in report.sections {
  heading(section.title)
  for (place, item) in section.blocks.enumerate() {
    // Text that clung to a tall figure would leave its page blank.
    let next = section.blocks.at(place + 1, default: (height: 1000))
    if item.kind == "lead" {
      block(sticky: next.at("height", default: 0) < 450, above: 1.2em, text(11pt, weight: "bold", item.text))
    } else if item.kind == "bullets" {
      list(..item.items)
    } else if item.kind == "picture" {
      picture(item)
    } else if item.kind == "table" {
      numbers(item)
    } else {
      par(item.text)
    }
  }
}
