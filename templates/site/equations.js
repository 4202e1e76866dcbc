// Browsers do not break a formula across lines. So one that is too wide is cut into pieces, which
// wrap as words do.
"use strict";

// Where a piece may start, the better places first: at a \quad, and at a relation or a sum.
const FORMULA_BREAKS = [
  (part) => part.matches("mspace") && parseFloat(part.getAttribute("width")) >= 1,
  (part) => part.matches("mo") && /^[=≈≠<>≤≥∼∝→⇒+−±×⋅]$/.test(part.textContent),
];
// A fraction or a tall bracket cannot be cut, so it shrinks, down to this percentage.
const SMALLEST_FORMULA = 65;

addEventListener("DOMContentLoaded", () => {
  for (const math of document.querySelectorAll('.scrolls > math[display="block"]')) {
    const frame = math.parentElement;
    onWidth(frame, (width) => fitFormula(math, frame, width));
  }
});

function fitFormula(math, frame, width) {
  frame.style.fontSize = "";
  if (frame.scrollWidth <= width) return;
  math.replaceWith(make("div", { class: "formula" }, ...inPieces(partsOf(math), FORMULA_BREAKS)));
  for (let size = 95; size >= SMALLEST_FORMULA && frame.scrollWidth > width; size -= 5) {
    frame.style.fontSize = `${size}%`;
  }
}

// The symbols of a formula, or of one line of it. What is between tall brackets counts as one.
function partsOf(element) {
  const outermost = element.querySelectorAll(":scope > semantics > :first-child, :scope > mtd > *");
  const isPlainRow = (part) => part.matches("mrow:not(:has(> mo[stretchy=true]:first-child))");
  return [...outermost].flatMap((part) => (isPlainRow(part) ? [...part.children] : part));
}

// Cuts at the first kind of break, and then cuts each piece at the finer kinds.
function inPieces(parts, [startsPiece, ...finerBreaks]) {
  if (parts.length === 1 && parts[0].matches("mtable")) {
    const lines = [...parts[0].children];
    return lines.map((line) => make("div", {}, ...inPieces(partsOf(line), FORMULA_BREAKS)));
  }
  if (!startsPiece) return [fill(mathElement("math"), { displaystyle: "true" }, parts)];
  const pieces = cutOutsideBrackets(parts, startsPiece);
  return pieces.map((piece) => make("span", {}, ...inPieces(piece, finerBreaks)));
}

function cutOutsideBrackets(parts, startsPiece) {
  const count = (part, pattern) => part.textContent.match(pattern)?.length ?? 0;
  const pieces = [[]];
  let openBrackets = 0;
  for (const part of parts) {
    openBrackets += count(part, /[([{]/g) - count(part, /[)\]}]/g);
    if (!openBrackets && startsPiece(part) && pieces.at(-1).length) {
      // At the start of a formula, a sign would lose its spaces.
      part.setAttribute("form", "infix");
      pieces.push([]);
    }
    pieces.at(-1).push(part);
  }
  return pieces;
}
