// Lays a drawing out again for a narrow screen, with its text and markers at full size.
// The legend and the axes' labels move out, panels wrap into rows, and each panel is narrowed.
"use strict";

const PANEL_GAP = 10;

function reflow(svg, width) {
  const panels = [...svg.querySelectorAll("[data-box]")];
  if (!panels.length) return;
  const legends = [...svg.querySelectorAll('[data-part="legend"]')].map(takeLegend);
  const [below, above] = ["x", "y"].map((axis) => takeLabels(svg, axis));
  const measured = panels.map(measurePanel);
  const cellAmong = (count) => (width - 4 - PANEL_GAP * (count - 1)) / count;
  // Panels share a row only if each keeps half its width and all its tick labels.
  const fits = (panel) => panel.kx >= 0.5 && tickStep(xTicks(panel)) === 1;
  let columns = Math.min(panels.length, 4);
  while (columns > 1 && !measured.every((panel) => fits(narrowed(panel, cellAmong(columns))))) columns -= 1;
  const cell = cellAmong(columns);
  let top = 2;
  for (let first = 0; first < panels.length; first += columns) {
    const row = measured.slice(first, first + columns).map((panel) => narrowed(panel, cell));
    const headroom = Math.max(...row.map(({ box, extent }) => box.top - extent.top));
    row.forEach((panel, column) => {
      const spare = cell - naturalWidth(panel);
      const left = 2 + column * (cell + PANEL_GAP) + spare / 2 + panel.box.left - panel.extent.left;
      placePanel(panel, left, top + headroom);
    });
    top += headroom + Math.max(...row.map(({ box, extent }) => extent.bottom - box.top)) + PANEL_GAP;
  }
  svg.querySelector('[data-part="figure"] > [data-part="patch"]')?.remove();
  svg.setAttribute("viewBox", `0 0 ${width} ${top - PANEL_GAP + 2}`);
  svg.before(...above);
  svg.after(...below, ...legends);
}

function takeLabels(svg, axis) {
  const labels = [...svg.querySelectorAll(`[data-part="${axis}-label"]`)];
  const texts = new Set(labels.map((label) => label.textContent.trim().replace(/\s+/g, " ")));
  // Panels that measure different things each keep their own label, as one of their texts.
  if (texts.size > 1) {
    labels.forEach((label) => (label.dataset.part = "text"));
    return [];
  }
  labels.forEach((label) => label.remove());
  return [...texts].map((text) => make("div", { class: `${axis}-label` }, text));
}

// A legend is a run of symbols, each followed by its text.
function takeLegend(legend) {
  const list = make("div", { class: "legend" });
  const parts = [...legend.children].map((part) => ({ part, box: edges(part) }));
  let symbol = [];
  for (const { part, box } of parts) {
    if (part.dataset.part !== "text") {
      symbol.push({ part, box });
      continue;
    }
    const entry = make("span", {}, part.textContent);
    if (symbol.length) {
      const { left, top, right, bottom } = union(symbol.map((each) => each.box));
      const viewBox = `${(left + right) / 2 - 9} ${(top + bottom) / 2 - 5} 18 10`;
      entry.prepend(makeSvg("svg", { viewBox }, ...symbol.map((each) => each.part)));
    }
    list.append(entry);
    symbol = [];
  }
  legend.remove();
  return list;
}

function edges(element) {
  const { x, y, width, height } = element.getBBox();
  return { left: x, top: y, right: x + width, bottom: y + height };
}

function union(boxes) {
  const most = (pick, side) => pick(...boxes.map((box) => box[side]));
  const [left, top] = ["left", "top"].map((side) => most(Math.min, side));
  const [right, bottom] = ["right", "bottom"].map((side) => most(Math.max, side));
  return { left, top, right, bottom };
}

const naturalWidth = ({ extent }) => extent.right - extent.left;
const clamped = (value, low, high) => Math.min(Math.max(value, low), high);

// A text is pinned to the point of the panel that is nearest to its anchor.
function measurePanel(group) {
  const [left, top, right, bottom] = group.dataset.box.split(" ").map(Number);
  const texts = [...group.querySelectorAll('[data-part="text"]:has(text):not([data-point])')].map((element) => {
    const box = edges(element);
    const anchor = getComputedStyle(element.querySelector("text")).textAnchor;
    const x = { start: box.left, end: box.right }[anchor] ?? (box.left + box.right) / 2;
    return { element, box, x: clamped(x, left, right) };
  });
  return scaled({ group, box: { left, top, right, bottom }, texts }, 1);
}

function scaled(panel, kx) {
  const shift = (x) => (x - panel.box.left) * (kx - 1);
  const moved = ({ box, x }) => ({ ...box, left: box.left + shift(x), right: box.right + shift(x) });
  const texts = panel.texts.map((text) => ({ ...text, now: moved(text) }));
  const area = { ...panel.box, right: panel.box.right + shift(panel.box.right) };
  return { ...panel, kx, texts, extent: union([area, ...texts.map((text) => text.now)]) };
}

function narrowed(panel, width) {
  while (naturalWidth(panel) > width && panel.kx > 0.1) panel = scaled(panel, panel.kx - 0.01);
  return panel;
}

function placePanel({ group, box, texts, kx }, left, top) {
  group.setAttribute("transform", `translate(${left} ${top - box.top}) scale(${kx} 1) translate(${-box.left})`);
  const keepSize = (element, x) => element.setAttribute("transform", `translate(${x}) scale(${1 / kx} 1) translate(${-x})`);
  // Matplotlib writes a filled area as a marker at zero, and that must narrow with the panel.
  for (const use of group.querySelectorAll("use")) if (use.x.baseVal.value) keepSize(use, use.x.baseVal.value);
  for (const { element, x } of texts) keepSize(element, x);
  for (const name of group.querySelectorAll("[data-point]")) keepSize(name, parseFloat(name.dataset.point));
  const ticks = xTicks({ texts });
  const step = tickStep(ticks);
  ticks.forEach((tick, at) => at % step && tick.element.remove());
}

const xTicks = ({ texts }) => texts.filter(({ element }) => element.closest('[data-part="xtick"]'));

// Whether to keep every label, or every second or third: the most that do not touch.
function tickStep(ticks) {
  const touch = (step) =>
    ticks.some((tick, at) => at % step === 0 && tick.now.right + 3 > ticks[at + step]?.now.left);
  let step = 1;
  while (touch(step)) step += 1;
  return step;
}
