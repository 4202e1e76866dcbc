// Lays a drawing out again for a narrow screen, with its text and markers at full size.
// The legend and the axes' labels move out, panels wrap into rows, and each panel is narrowed.
"use strict";

// In units of the drawing.
const PANEL_GAP = 10;
const EDGE = 2;
const MOST_COLUMNS = 4;

function reflow(svg, width) {
  const groups = [...svg.querySelectorAll("[data-box]")];
  if (!groups.length) return;
  const legends = [...svg.querySelectorAll('[data-part="legend"]')].map(takeLegend);
  const xLabels = takeLabels(svg, "x");
  const yLabels = takeLabels(svg, "y");
  const panels = groups.map(measurePanel);
  const columns = columnsThatFit(panels, width);
  const cellWidth = widthOfCell(width, columns);
  let top = EDGE;
  for (let first = 0; first < panels.length; first += columns) {
    const row = panels.slice(first, first + columns).map((panel) => narrowed(panel, cellWidth));
    top = placeRow(row, top, cellWidth) + PANEL_GAP;
  }
  // The white background has the shape that the drawing had.
  svg.querySelector('[data-part="figure"] > [data-part="patch"]')?.remove();
  svg.setAttribute("viewBox", `0 0 ${width} ${top - PANEL_GAP + EDGE}`);
  svg.before(...yLabels);
  svg.after(...xLabels, ...legends);
}

const widthOfCell = (width, columns) => (width - 2 * EDGE - PANEL_GAP * (columns - 1)) / columns;

// Panels share a row only if each keeps half its width and all its tick labels.
function columnsThatFit(panels, width) {
  const isLegible = (panel) => panel.scale >= 0.5 && tickStep(xTicks(panel)) === 1;
  for (let columns = Math.min(panels.length, MOST_COLUMNS); columns > 1; columns -= 1) {
    const cellWidth = widthOfCell(width, columns);
    if (panels.every((panel) => isLegible(narrowed(panel, cellWidth)))) return columns;
  }
  return 1;
}

// Centres each panel in its cell, with the tops of their plots level. Returns the row's bottom.
function placeRow(row, top, cellWidth) {
  const plotsTop = top + Math.max(...row.map(({ box, extent }) => box.top - extent.top));
  row.forEach((panel, column) => {
    const cellLeft = EDGE + column * (cellWidth + PANEL_GAP);
    const indent = (cellWidth - wholeWidth(panel)) / 2;
    placePanel(panel, cellLeft + indent + panel.box.left - panel.extent.left, plotsTop);
  });
  return plotsTop + Math.max(...row.map(({ box, extent }) => extent.bottom - box.top));
}

// Takes one axis's labels out of the drawing, and returns them as HTML.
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

// Takes a legend out of the drawing, and returns it as HTML. Each text follows its symbol's parts.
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

// The smallest box that holds all of these.
function union(boxes) {
  return {
    left: Math.min(...boxes.map((box) => box.left)),
    top: Math.min(...boxes.map((box) => box.top)),
    right: Math.max(...boxes.map((box) => box.right)),
    bottom: Math.max(...boxes.map((box) => box.bottom)),
  };
}

const wholeWidth = ({ extent }) => extent.right - extent.left;
const clamped = (value, low, high) => Math.min(Math.max(value, low), high);

// A panel has the `box` of its plot as drawn, its `texts`, the `scale` of its width, and the
// `extent` of the plot and the texts together at that scale.
function measurePanel(group) {
  const [left, top, right, bottom] = group.dataset.box.split(" ").map(Number);
  const elements = group.querySelectorAll('[data-part="text"]:has(text):not([data-point])');
  const texts = [...elements].map((element) => {
    const box = edges(element);
    const anchor = getComputedStyle(element.querySelector("text")).textAnchor;
    const x = { start: box.left, end: box.right }[anchor] ?? (box.left + box.right) / 2;
    // A text is pinned to the point of the plot that is nearest to its anchor.
    return { element, box, pin: clamped(x, left, right) };
  });
  return scaled({ group, box: { left, top, right, bottom }, texts }, 1);
}

// The panel with its width scaled. Each text keeps its size, and is `moved` with its pin.
function scaled(panel, scale) {
  const shift = (x) => (x - panel.box.left) * (scale - 1);
  const texts = panel.texts.map((text) => {
    const { box, pin } = text;
    const moved = { ...box, left: box.left + shift(pin), right: box.right + shift(pin) };
    return { ...text, moved };
  });
  const plot = { ...panel.box, right: panel.box.right + shift(panel.box.right) };
  return { ...panel, scale, texts, extent: union([plot, ...texts.map((text) => text.moved)]) };
}

function narrowed(panel, width) {
  while (wholeWidth(panel) > width && panel.scale > 0.1) panel = scaled(panel, panel.scale - 0.01);
  return panel;
}

// Puts the corner of a panel's plot at `left` and `top`.
function placePanel(panel, left, top) {
  const { group, box, texts, scale } = panel;
  const move = `translate(${left} ${top - box.top})`;
  group.setAttribute("transform", `${move} scale(${scale} 1) translate(${-box.left})`);
  function keepSize(element, x) {
    element.setAttribute("transform", `translate(${x}) scale(${1 / scale} 1) translate(${-x})`);
  }
  for (const marker of group.querySelectorAll("use")) {
    const x = marker.x.baseVal.value;
    // Matplotlib writes a filled area as a marker at zero, and that must narrow with the panel.
    if (x !== 0) keepSize(marker, x);
  }
  for (const { element, pin } of texts) keepSize(element, pin);
  for (const name of group.querySelectorAll("[data-point]")) {
    keepSize(name, parseFloat(name.dataset.point));
  }
  const ticks = xTicks(panel);
  const step = tickStep(ticks);
  ticks.filter((_, at) => at % step !== 0).forEach((tick) => tick.element.remove());
}

function xTicks({ texts }) {
  return texts.filter(({ element }) => element.closest('[data-part="xtick"]'));
}

// Whether to keep every label, or every second or third: the most that do not touch.
function tickStep(ticks) {
  for (let step = 1; ; step += 1) {
    const kept = ticks.filter((_, at) => at % step === 0).map((tick) => tick.moved);
    if (kept.slice(1).every((next, at) => kept[at].right + 3 <= next.left)) return step;
  }
}
