// Says who a point is: under the pointer, at a tap, or reached with the arrow keys.
// report/document/figures/interactive.py writes each point's name and numbers into the drawing.
"use strict";

// In pixels: how far from a point the pointer may be, and how far from it the tip stands.
const POINT_REACH = 22;
const TIP_GAP = 12;
const NAMES_IN_TIP = 6;

// Adds a tip to a figure. Returns a function to call when its picture has been drawn again.
function letNamePoints(frame, picture) {
  const tip = make("div", { class: "tip", role: "status" });
  const ring = make("div", { class: "ring", hidden: "" });
  frame.append(ring, tip);
  frame.tabIndex = 0;
  frame.setAttribute("role", "application");
  frame.setAttribute("aria-label", "Chart. The arrow keys move between its points.");
  let located = null;
  let current = null;
  const points = () => (located ??= locatePoints(frame, picture));

  function show(point, { withKeys = false } = {}) {
    if (point === current && !withKeys) return;
    current = point;
    ring.hidden = !point;
    tip.replaceChildren();
    if (!point) return;
    tip.append(...describePoint(point, points()));
    ring.style.left = `${point.x}px`;
    ring.style.top = `${point.y}px`;
    if (withKeys) {
      tip.append(make("small", { "aria-hidden": "true" }, "Arrow keys: other points"));
      ring.scrollIntoView({ block: "nearest", inline: "nearest" });
    }
    placeTip(tip, frame, point);
  }

  function followPointer(event) {
    const origin = frame.getBoundingClientRect();
    show(pointNear({ x: event.clientX - origin.left, y: event.clientY - origin.top }, points()));
  }

  frame.addEventListener("pointermove", followPointer);
  frame.addEventListener("pointerdown", followPointer);
  // A finger leaves as soon as it lifts, so its tip stays until a tap elsewhere.
  frame.addEventListener("pointerleave", (event) => {
    if (event.pointerType !== "touch") show(null);
  });
  addEventListener("pointerdown", (event) => {
    if (!frame.contains(event.target)) show(null);
  });
  frame.addEventListener("blur", () => show(null));
  frame.addEventListener("focus", () => {
    if (frame.matches(":focus-visible")) show(current ?? points()[0], { withKeys: true });
  });
  frame.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const point = pointAfterKey(event.key, current, points());
    if (point === undefined) return;
    event.preventDefault();
    show(point, { withKeys: true });
  });
  return () => {
    located = null;
    show(null);
  };
}

// The tip goes above its point, or below it at the top of the screen.
function placeTip(tip, frame, point) {
  const left = clamped(point.x - tip.offsetWidth / 2, 0, frame.clientWidth - tip.offsetWidth);
  const above = point.y - tip.offsetHeight - TIP_GAP;
  const fitsAbove = frame.getBoundingClientRect().top + above >= 0;
  tip.style.left = `${left}px`;
  tip.style.top = `${fitsAbove ? above : point.y + TIP_GAP}px`;
}

// Every named point, in pixels from the frame's corner: series by series, from left to right.
// `own` holds the point's words, `shared` those of its series, and `bar` the ends of any interval.
function locatePoints(frame, picture) {
  const origin = frame.getBoundingClientRect();
  return [...picture.querySelectorAll(".points")].flatMap((group, series) => {
    const toScreen = group.getScreenCTM();
    function inFrame(x, y) {
      const onScreen = new DOMPoint(x, y).matrixTransform(toScreen);
      return { x: onScreen.x - origin.left, y: onScreen.y - origin.top };
    }
    const points = [...group.children].map((use) => {
      const ends = use.dataset.bar?.split(" ").map(Number);
      const bar = ends && [inFrame(ends[0], ends[1]), inFrame(ends[2], ends[3])];
      const place = inFrame(use.x.baseVal.value, use.y.baseVal.value);
      return { ...place, bar, series, own: use.dataset, shared: group.dataset };
    });
    return points.sort((a, b) => a.x - b.x || b.y - a.y);
  });
}

// The point that is nearest to the pointer, or null if none is within reach.
function pointNear(pointer, points) {
  const distance = (point) => distanceTo(pointer, point);
  const nearest = points.reduce((best, point) => (distance(point) < distance(best) ? point : best));
  return distance(nearest) <= POINT_REACH ? nearest : null;
}

// A point's bar counts as part of it, though as a little further off than a marker on that bar.
function distanceTo(pointer, point) {
  const toMarker = Math.hypot(point.x - pointer.x, point.y - pointer.y);
  if (!point.bar) return toMarker;
  const [from, to] = point.bar;
  const offBar = (axis) => {
    const ends = [from[axis], to[axis]];
    return pointer[axis] - clamped(pointer[axis], Math.min(...ends), Math.max(...ends));
  };
  return Math.min(toMarker, Math.hypot(offBar("x"), offBar("y")) + 5);
}

// The point to show after a key, null for none, or undefined if the key is not one of ours.
function pointAfterKey(key, current, points) {
  const at = points.indexOf(current);
  switch (key) {
    case "Escape": return null;
    case "Home": return points[0];
    case "End": return points.at(-1);
    case "ArrowRight": return points[(at + 1) % points.length];
    case "ArrowLeft": return points.at(Math.max(at, 0) - 1);
    case "ArrowDown": return current ? inOtherSeries(current, points, 1) : undefined;
    case "ArrowUp": return current ? inOtherSeries(current, points, -1) : undefined;
    default: return undefined;
  }
}

// The same player's point in the next or the previous series, or else that series' first.
function inOtherSeries(current, points, step) {
  const count = points.at(-1).series + 1;
  const wanted = (current.series + step + count) % count;
  const series = points.filter((point) => point.series === wanted);
  return series.find((point) => point.own.name === current.own.name) ?? series[0];
}

// The lines of a point's tip.
function describePoint(point, points) {
  const { own, shared } = point;
  const lines = [make("strong", {}, own.name), shared.label];
  for (const key of ["x", "y", "interval"]) {
    if (own[key]) lines.push(shared[key] ? `${shared[key]}: ${own[key]}` : own[key]);
  }
  lines.push(othersAt(point, points));
  return lines.filter(Boolean).map((line) => make("div", {}, line));
}

// Equal records fall on one spot, so the tip names all who are there.
function othersAt(point, points) {
  const isThere = ({ series, x, y }) => series === point.series && x === point.x && y === point.y;
  const others = points.filter((other) => other !== point && isThere(other));
  if (!others.length) return "";
  const names = others.slice(0, NAMES_IN_TIP).map((other) => other.own.name);
  const more = others.length - names.length;
  return `Also here: ${names.join(", ")}${more ? ` and ${counted(more)} more` : ""}`;
}
