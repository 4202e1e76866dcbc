// What Quarto's plain page lacks: links above the title, landmarks, and care for line breaks.
"use strict";

function arrangePage() {
  document.querySelector("#title-block-header")?.before(...document.querySelectorAll(".site-links"));
  if (!document.querySelector("main")) {
    const content = [...document.body.childNodes].filter((each) => !each.matches?.("header, nav, script, style"));
    document.body.append(make("main", {}, ...content));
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
    for (const text of [...block.childNodes].filter((node) => node instanceof Text)) {
      for (const { index, 0: match } of [...text.data.matchAll(pattern)].reverse()) {
        const range = new Range();
        range.setStart(text, index);
        range.setEnd(text, index + match.length);
        range.surroundContents(make("span", { class: "whole" }));
      }
    }
  }
}
