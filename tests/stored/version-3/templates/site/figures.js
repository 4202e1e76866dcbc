// Turns the report's figures from images into part of the page, so that they can take its font,
// fit its width and name their points. The image stays, for printing.
"use strict";

const DRAWN_WIDTH = 468;
// Pixels to a unit of the drawing. With fewer, its text is too small to read.
const LEGIBLE_SCALE = 1.35;

addEventListener("DOMContentLoaded", () => {
  document.querySelectorAll('img[src^="data:image/svg+xml"]').forEach((image, number) => {
    const drawing = readDrawing(image.src, `drawing-${number}-`);
    if (drawing) showDrawing(image, drawing);
  });
  followPageColours();
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", followPageColours);
  // A Quarto theme's own switch changes the body's class.
  new MutationObserver(followPageColours).observe(document.body, { attributeFilter: ["class"] });
});

// The system, a theme or the user's stylesheet can each make a page dark, and then its text is light.
function followPageColours() {
  const [red, green, blue] = getComputedStyle(document.body).color.match(/[\d.]+/g).map(Number);
  document.documentElement.classList.toggle("on-dark", red + green + blue > 3 * 128);
}

function readDrawing(address, prefix) {
  const body = address.slice(address.indexOf(",") + 1);
  const text = /^[^,]*;base64,/.test(address)
    ? new TextDecoder().decode(Uint8Array.from(atob(body), (letter) => letter.charCodeAt(0)))
    : decodeURIComponent(body);
  const svg = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
  if (!svg.matches("svg.shrinkage")) return null;
  svg.querySelector("style")?.remove();
  // Every drawing uses the same ids, which must be unique within a page.
  for (const group of svg.querySelectorAll("g[id]")) {
    group.dataset.part = group.id.replace(/_\d+$/, "");
    group.removeAttribute("id");
  }
  for (const each of svg.querySelectorAll("[id]")) each.id = prefix + each.id;
  for (const use of svg.querySelectorAll("use")) {
    use.setAttribute("href", use.getAttribute("xlink:href").replace("#", `#${prefix}`));
    use.removeAttribute("xlink:href");
  }
  for (const each of svg.querySelectorAll("[clip-path]")) {
    each.setAttribute("clip-path", each.getAttribute("clip-path").replace("#", `#${prefix}`));
  }
  svg.removeAttribute("width");
  svg.removeAttribute("height");
  return svg;
}

function showDrawing(image, drawing) {
  const picture = make("div", { class: "picture", role: "img", "aria-label": image.alt });
  const frame = make("div", { class: "drawing" }, picture);
  image.classList.add("printed-drawing");
  (image.closest(".scrolls") ?? image).after(frame);
  const forgetPoints = drawing.querySelector(".points") ? letNamePoints(frame, picture) : null;
  onWidth(frame, (width) => {
    const svg = document.importNode(drawing, true);
    picture.replaceChildren(svg);
    if (width < 0.92 * LEGIBLE_SCALE * DRAWN_WIDTH) {
      reflow(svg, width / LEGIBLE_SCALE);
      svg.querySelectorAll("[data-box]:has([data-point])").forEach(uncrowdNames);
    }
    forgetPoints?.();
  });
}

// figures/labels.py placed the names for the full width. One that a narrow panel crowds moves to
// the other side of its ring, or else goes, and a tap still gives it.
function uncrowdNames(panel) {
  const area = panel.firstElementChild.getBoundingClientRect();
  const rings = [...panel.querySelectorAll('[data-part="rings"] use')];
  const touch = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const kept = [];
  panel.querySelectorAll("[data-point] > text").forEach((text, at) => {
    const [name, ring] = [text, rings[at]].map((each) => each.getBoundingClientRect());
    const mirrored = ring.left + ring.right - name.right;
    const spot = [name.left, mirrored]
      .map((left) => new DOMRect(left, name.top + 0.1 * name.height, name.width, 0.8 * name.height))
      .filter(({ left, right }) => area.left <= left && right <= area.right + ring.width)
      .find((box) => !kept.some((other) => touch(box, other.box) || touch(box, other.ring) || touch(ring, other.box)));
    if (!spot) return [text.parentElement, rings[at]].forEach((each) => each.remove());
    kept.push({ box: spot, ring });
    text.setAttribute("transform", `translate(${(spot.left - name.left) / text.getScreenCTM().a})`);
  });
}
