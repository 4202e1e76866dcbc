// What Quarto's plain page lacks: links above the title, landmarks, and care for line breaks.
"use strict";

function arrangePage() {
  const links = document.querySelectorAll(".site-links");
  document.querySelector("#title-block-header")?.before(...links);
  if (!document.querySelector("main")) {
    const isContent = (node) => !node.matches?.("header, nav, script, style");
    document.body.append(make("main", {}, ...[...document.body.childNodes].filter(isContent)));
  }
  // Each line number of a code listing is an empty link to itself.
  for (const link of document.querySelectorAll(".numberSource code > span > a:empty")) {
    link.tabIndex = -1;
    link.setAttribute("aria-hidden", "true");
  }
}

// Stops a line from breaking within a match. A joining character would hide it from a search.
function keepWhole(pattern) {
  for (const block of document.querySelectorAll("p, li, figcaption, strong, em")) {
    const texts = [...block.childNodes].filter((node) => node instanceof Text);
    for (const text of texts) {
      // Wrapping the last match first leaves the others where they were.
      for (const match of [...text.data.matchAll(pattern)].reverse()) {
        const range = new Range();
        range.setStart(text, match.index);
        range.setEnd(text, match.index + match[0].length);
        range.surroundContents(make("span", { class: "whole" }));
      }
    }
  }
}
