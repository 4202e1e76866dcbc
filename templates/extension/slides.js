// Fits each part to its slide. A figure takes the room that is left. Text that is a little too long
// gets smaller type, and whatever is longer still goes on to further slides with the same heading.
"use strict";

// Sizes of a part's type, as shares of the size that slides.css gives it.
const TYPE_SIZES = [1, 0.94, 0.88, 0.82];
// A figure is not made lower than this share of the slide, to make room for words.
const LOWEST_FIGURE = 0.5;
// Lines and markers that suit paper are faint on a projector.
const BOLDER = 1.7;

function fitParts() {
  const current = Reveal.getCurrentSlide();
  const parts = document.querySelectorAll(".shrinkage-part");
  for (const slide of new Set([...parts].map((part) => part.closest("section")))) {
    whileShown(slide, () => fitSlide(slide));
  }
  Reveal.sync();
  const { h, v } = Reveal.getIndices(current);
  Reveal.slide(h, v);
}

// Only a slide that is displayed can be measured.
function whileShown(slide, action) {
  const sections = [slide, slide.parentElement.closest("section")].filter(Boolean);
  const before = sections.map((section) => section.style.display);
  sections.forEach((section) => (section.style.display = "block"));
  action();
  sections.forEach((section, at) => (section.style.display = before[at]));
}

function fitSlide(slide) {
  const images = slide.querySelectorAll(".shrinkage-part figure img");
  images.forEach(prepareFigure);
  images.forEach((image) => fitFigure(slide, image));
  chooseTypeSize(slide);
  // Cutting from the end leaves the earlier places where they were.
  const places = placesToCut(slide);
  while (places.length) continueFrom(slide, places.pop(), places.length + 2);
}

const slideHeight = () => Reveal.getComputedSlideSize().height;
const isTooWide = (slide) => slide.scrollWidth > slide.clientWidth + 1;

// An element's top and bottom, in the slide's own pixels from the slide's top.
function span(slide, element) {
  const origin = slide.getBoundingClientRect();
  const scale = origin.width / slide.offsetWidth;
  const { top, bottom } = element.getBoundingClientRect();
  return { top: (top - origin.top) / scale, bottom: (bottom - origin.top) / scale };
}

function excessHeight(slide) {
  // This marks the end of the content, below any margin.
  const end = slide.appendChild(document.createElement("div"));
  end.style.display = "flow-root";
  const { bottom } = span(slide, end);
  end.remove();
  return Math.ceil(bottom - slideHeight());
}

// The largest type in which the parts are narrow enough, or smaller type if that saves a slide.
function chooseTypeSize(slide) {
  const parts = [...slide.querySelectorAll(".shrinkage-part")];
  const sizes = parts.map((part) => parseFloat(getComputedStyle(part).fontSize));
  function resize(share) {
    parts.forEach((part, at) => (part.style.fontSize = `${share * sizes[at]}px`));
  }
  let largest = null;
  for (const share of TYPE_SIZES) {
    resize(share);
    if (isTooWide(slide)) continue;
    const fits = excessHeight(slide) <= 0;
    const cuts = placesToCut(slide).length;
    largest ??= { share, cuts };
    if (fits || (cuts > 0 && cuts < largest.cuts)) return;
  }
  // A part within a column cannot be cut, so it keeps the smallest type, and its slide scrolls.
  if (largest?.cuts) resize(largest.share);
}

// Makes one of our figures bolder, and gives it its shape now, since loading it takes a moment.
function prepareFigure(image) {
  const [start, encoded] = (image.dataset.src ?? image.src).split(";base64,");
  const svg = start === "data:image/svg+xml" && encoded ? atob(encoded) : "";
  if (!svg.includes('class="shrinkage"')) return;
  const [, width, height] = svg.match(/viewBox="0 0 ([\d.]+) ([\d.]+)"/);
  image.style.aspectRatio = `${width} / ${height}`;
  const bolder = svg
    .replace(/(?<=stroke-width:)0\.\d+/g, (thin) => Math.min(BOLDER * thin, 1.2))
    .replace(/(?<=stroke-opacity:)0\.\d+/g, (faint) => Math.min(BOLDER * faint, 1));
  image.src = `${start};base64,${btoa(bolder)}`;
  delete image.dataset.src;
}

function fitFigure(slide, image) {
  if (excessHeight(slide) <= 0) return;
  const figure = image.closest("figure");
  const fittedHeight = () => image.offsetHeight - Math.max(excessHeight(slide), 0);
  const withCaptionBelow = fittedHeight();
  figure.classList.add("beside");
  if (fittedHeight() <= withCaptionBelow) figure.classList.remove("beside");
  const lowest = Math.min(image.offsetHeight, LOWEST_FIGURE * slideHeight());
  image.style.height = `${Math.max(fittedHeight(), lowest)}px`;
}

// What a slide may start with: a part's block, a table's row, a line of code or a reference.
function piecesOf(slide, room) {
  const blocks = [...slide.querySelectorAll(":scope > .shrinkage-part > *")];
  return blocks.flatMap((block) => {
    // A table or a listing is cut only if it is too long for a slide of its own.
    if (block.offsetHeight <= room) return { start: block, end: block };
    const lines = [...block.querySelectorAll("tbody > tr, pre > code > span[id], .csl-entry")];
    // A block's first line stays with its caption and its headings.
    const first = { start: block, end: lines[0] ?? block };
    return [first, ...lines.slice(1).map((line) => ({ start: line, end: line }))];
  });
}

// A heading, or a sentence that leads in to a formula, stays with what follows it.
function leadsIn({ start }, next) {
  if (start.matches("h3, h4, h5, h6, tr.break")) return true;
  return start.matches("p") && Boolean(next.start.querySelector('math[display="block"]'))
    && !start.querySelector('math[display="block"]');
}

// The elements with which the further slides start.
function placesToCut(slide) {
  if (excessHeight(slide) <= 0) return [];
  const heading = slide.querySelector(":scope > h2");
  const margin = 0.06 * slideHeight();
  const room = slideHeight() - (heading ? span(slide, heading).bottom : 0) - 2 * margin;
  const pieces = piecesOf(slide, room);
  const places = [];
  let first = 0;
  let limit = slideHeight() - margin;
  pieces.forEach((piece, at) => {
    if (at === first || span(slide, piece.end).bottom <= limit) return;
    let cut = at;
    while (cut - 1 > first && leadsIn(pieces[cut - 1], pieces[cut])) cut -= 1;
    first = cut;
    const { start } = pieces[cut];
    const repeated = start.closest("table")?.tHead?.offsetHeight ?? 0;
    limit = span(slide, start).top + room - repeated;
    places.push(start);
  });
  return places;
}

// Moves this element, and all that follows it, to a new slide. That is the slide's `number`th.
function continueFrom(slide, start, number) {
  const tableHead = start.closest("tbody")?.parentElement.tHead;
  const code = start.closest("pre > code");
  const linesBefore = code ? [...code.children].indexOf(start) : 0;
  const rest = new Range();
  rest.setStartBefore(start);
  rest.setEnd(slide, slide.childNodes.length);

  const next = slide.cloneNode(false);
  next.append(rest.extractContents());
  next.classList.remove("present");
  next.style.display = "none";
  if (slide.id) next.id = `${slide.id}-${number}`;
  // The elements around the start are now on both slides, and a link should lead to the first.
  for (let copy = start.parentElement; copy !== next; copy = copy.parentElement) {
    copy.removeAttribute("id");
  }
  if (tableHead) start.closest("table").prepend(tableHead.cloneNode(true));
  if (code) start.parentElement.style.counterReset = `source-line ${linesBefore}`;
  const heading = slide.querySelector(":scope > h2");
  if (heading) next.prepend(heading.cloneNode(true));
  slide.append(...next.querySelectorAll("aside.notes"));
  slide.after(next);
}

// The address may name one of the further slides, which Reveal did not find at its start.
function fitAndReturn() {
  // Reveal has rewritten the address by now. Firefox keeps the first one only for a served page.
  const [opened] = performance.getEntriesByType("navigation");
  const id = opened?.name.split("#/")[1] ?? "";
  fitParts();
  const named = document.getElementById(decodeURIComponent(id));
  if (!named?.matches("section")) return;
  const { h, v } = Reveal.getIndices(named);
  Reveal.slide(h, v);
}

if (Reveal.getCurrentSlide()) fitAndReturn();
else Reveal.on("ready", fitAndReturn);
