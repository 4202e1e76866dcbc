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
    if (width < 0.92 * LEGIBLE_SCALE * DRAWN_WIDTH) reflow(svg, width / LEGIBLE_SCALE);
    svg.querySelectorAll("[data-box]:has([data-point])").forEach(placeNames);
    forgetPoints?.();
  });
}

// The page's font and width are not those that the names were placed for, so they are placed again
// by the rule of figures/labels.py. One that has no room goes, and a tap still gives it.
function placeNames(panel) {
  const area = panel.firstElementChild.getBoundingClientRect();
  const toScreen = panel.getScreenCTM();
  const located = (selector) =>
    [...panel.querySelectorAll(selector)].map((use) => {
      const { x, y } = new DOMPoint(use.x.baseVal.value, use.y.baseVal.value).matrixTransform(toScreen);
      return { use, x, y, across: 0, up: 0 };
    });
  const [rings, points] = [located('[data-part="rings"] use'), located(".points use")];
  // The distance between two boxes, each given by its centre and half its size.
  const apart = (a, b) =>
    Math.hypot(Math.max(Math.abs(a.x - b.x) - a.across - b.across, 0), Math.max(Math.abs(a.y - b.y) - a.up - b.up, 0));
  const placed = [];
  panel.querySelectorAll("[data-point] > text").forEach((text, at) => {
    const [now, scale, ring] = [text.getBoundingClientRect(), text.getScreenCTM().a, rings[at]];
    const [gap, clear, across, up] = [5 * scale, 6.5 * scale, now.width / 2, 0.4 * now.height];
    const isFree = (spot) =>
      area.left <= spot.x - across && spot.x + across <= area.right + gap &&
      area.top - gap <= spot.y - up && spot.y + up <= area.bottom &&
      placed.every((other) => apart(spot, other) > 2 && Math.min(apart(spot, other.ring), apart(ring, other)) >= clear);
    const near = (spot, all, reach) => all.filter((each) => each !== ring && apart(spot, each) < reach).length;
    const covered = (spot) => points.length * near(spot, rings, clear) + near(spot, points, 2 * scale);
    const [best] = [[1, 0], [-1, 0], [0, -1], [0, 1], [1, -1], [-1, -1], [1, 1], [-1, 1]]
      .map(([x, y]) => {
        const step = gap / Math.hypot(x, y);
        return { x: ring.x + x * (across + step), y: ring.y + y * (up + step), across, up, ring };
      })
      .filter(isFree)
      .sort((a, b) => covered(a) - covered(b));
    if (!best) return [text.parentElement, ring.use].forEach((each) => each.remove());
    placed.push(best);
    const [dx, dy] = [best.x - now.x - across, best.y - now.y - now.height / 2];
    text.setAttribute("transform", `translate(${dx / scale} ${dy / scale})`);
  });
}
