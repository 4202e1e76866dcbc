// Browsers do not break a formula across lines. So one that is too wide is cut into pieces, which
// wrap as words do.
"use strict";

// Where a piece may start, the better places first: at a \quad, and at a relation or a sum.
const FORMULA_BREAKS = [
  (part) => part.matches("mspace") && parseFloat(part.getAttribute("width")) >= 1,
  (part) => part.matches("mo") && /^[=≈≠<>≤≥∼∝→⇒+−±×⋅]$/.test(part.textContent),
];

addEventListener("DOMContentLoaded", () => {
  for (const math of document.querySelectorAll('.scrolls > math[display="block"]')) {
    const frame = math.parentElement;
    onWidth(frame, (width) => {
      frame.style.fontSize = "";
      if (frame.scrollWidth <= width) return;
      math.replaceWith(make("div", { class: "formula" }, ...inPieces(partsOf(math), FORMULA_BREAKS)));
      // A fraction or a tall bracket cannot be cut, so it shrinks, as long as it stays legible.
      for (let size = 95; size >= 65 && frame.scrollWidth > width; size -= 5) frame.style.fontSize = `${size}%`;
    });
  }
});

const partsOf = (element) => [...element.querySelectorAll(":scope > semantics > :first-child, :scope > mtd > *")]
  .flatMap((part) => (part.matches("mrow:not(:has(> mo[stretchy=true]:first-child))") ? [...part.children] : part));

function inPieces(parts, [startsPiece, ...finer]) {
  if (parts.length === 1 && parts[0].matches("mtable")) {
    return [...parts[0].children].map((line) => make("div", {}, ...inPieces(partsOf(line), FORMULA_BREAKS)));
  }
  if (!startsPiece) {
    const math = document.createElementNS("http://www.w3.org/1998/Math/MathML", "math");
    return [fill(math, { displaystyle: "true" }, parts)];
  }
  const pieces = [[]];
  let brackets = 0;
  for (const part of parts) {
    brackets += part.textContent.split(/[([{]/).length - part.textContent.split(/[)\]}]/).length;
    if (!brackets && startsPiece(part) && pieces.at(-1).length) {
      // At the start of a formula, a sign would lose its spaces.
      part.setAttribute("form", "infix");
      pieces.push([]);
    }
    pieces.at(-1).push(part);
  }
  return pieces.map((piece) => make("span", {}, ...inPieces(piece, finer)));
}
