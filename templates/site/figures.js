// Turns the report's figures from images into part of the page, so that they can take its font,
// fit its width and name their points. The image stays, for printing.
"use strict";

// In points, as report/document/figures/canvas.py draws a figure.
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

// The system, a theme or the user's stylesheet can make a page dark. Then its text is light.
function followPageColours() {
  const [red, green, blue] = getComputedStyle(document.body).color.match(/[\d.]+/g).map(Number);
  document.documentElement.classList.toggle("on-dark", red + green + blue > 3 * 128);
}

// The text of a data: address.
function textAt(address) {
  const body = address.slice(address.indexOf(",") + 1);
  if (!/^[^,]*;base64,/.test(address)) return decodeURIComponent(body);
  return new TextDecoder().decode(Uint8Array.from(atob(body), (letter) => letter.charCodeAt(0)));
}

// An image's <svg>, with `prefix` before its ids. It is null if the image is not one of ours.
function readDrawing(address, prefix) {
  const svg = new DOMParser().parseFromString(textAt(address), "image/svg+xml").documentElement;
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
  const placed = [];
  panel.querySelectorAll("[data-point] > text").forEach((text, at) => {
    const name = text.getBoundingClientRect();
    const ring = rings[at].getBoundingClientRect();
    const isInside = (box) => area.left <= box.left && box.right <= area.right + ring.width;
    const isClear = (box) => placed.every((other) => {
      return !overlap(box, other.box) && !overlap(box, other.ring) && !overlap(ring, other.box);
    });
    const box = placesForName(name, ring).filter(isInside).find(isClear);
    if (box) {
      placed.push({ box, ring });
      const shift = (box.left - name.left) / text.getScreenCTM().a;
      text.setAttribute("transform", `translate(${shift})`);
    } else {
      text.parentElement.remove();
      rings[at].remove();
    }
  });
}

// Where a name is, and its mirror image in its ring, less the empty space over and under letters.
function placesForName(name, ring) {
  const mirrored = ring.left + ring.right - name.right;
  const top = name.top + 0.1 * name.height;
  return [name.left, mirrored].map((left) => new DOMRect(left, top, name.width, 0.8 * name.height));
}

function overlap(a, b) {
  return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}
