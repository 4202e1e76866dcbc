// Says who a point is: under the pointer, at a tap, or reached with the arrow keys.
"use strict";

const POINT_REACH = 22;
const NAMES_IN_TIP = 6;

// Returns a function to call when the picture has been drawn again.
function letNamePoints(frame, picture) {
  const tip = make("div", { class: "tip", role: "status" });
  const ring = make("div", { class: "ring", hidden: "" });
  frame.append(ring, tip);
  frame.tabIndex = 0;
  frame.setAttribute("role", "application");
  frame.setAttribute("aria-label", "Chart. The arrow keys move between its points.");
  let points = null;
  let current = null;
  const all = () => (points ??= locatePoints(frame, picture));

  function show(point, withKeys = false) {
    if (point === current && !withKeys) return;
    current = point;
    ring.hidden = !point;
    tip.replaceChildren(...(point ? describePoint(point, all()) : []));
    if (!point) return;
    Object.assign(ring.style, { left: `${point.x}px`, top: `${point.y}px` });
    if (withKeys) {
      tip.append(make("small", { "aria-hidden": "true" }, "Arrow keys: other points"));
      ring.scrollIntoView({ block: "nearest", inline: "nearest" });
    }
    const left = clamped(point.x - tip.offsetWidth / 2, 0, frame.clientWidth - tip.offsetWidth);
    const above = point.y - tip.offsetHeight - 12;
    const fitsAbove = frame.getBoundingClientRect().top + above >= 0;
    Object.assign(tip.style, { left: `${left}px`, top: `${fitsAbove ? above : point.y + 12}px` });
  }

  function pointAt(event) {
    const origin = frame.getBoundingClientRect();
    const [x, y] = [event.clientX - origin.left, event.clientY - origin.top];
    const away = (point) => Math.hypot(point.x - x, point.y - y);
    const nearest = all().reduce((best, point) => (away(point) < away(best) ? point : best));
    show(away(nearest) <= POINT_REACH ? nearest : null);
  }

  frame.addEventListener("pointermove", pointAt);
  frame.addEventListener("pointerdown", pointAt);
  // A finger leaves as soon as it lifts, so its tip stays until a tap elsewhere.
  frame.addEventListener("pointerleave", (event) => event.pointerType === "touch" || show(null));
  addEventListener("pointerdown", (event) => frame.contains(event.target) || show(null));
  frame.addEventListener("blur", () => show(null));
  frame.addEventListener("focus", () => frame.matches(":focus-visible") && show(current ?? all()[0], true));
  frame.addEventListener("keydown", (event) => {
    const point = event.key === "Escape" ? null : pointAfterKey(event.key, current, all());
    if (point === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    show(point, true);
  });
  return () => {
    points = null;
    show(null);
  };
}

// Every named point, in pixels from the frame's corner: series by series, from left to right.
function locatePoints(frame, picture) {
  const origin = frame.getBoundingClientRect();
  return [...picture.querySelectorAll(".points")].flatMap((group, series) => {
    const toScreen = group.getScreenCTM();
    const points = [...group.children].map((use) => {
      const { x, y } = new DOMPoint(use.x.baseVal.value, use.y.baseVal.value).matrixTransform(toScreen);
      return { x: x - origin.left, y: y - origin.top, series, own: use.dataset, shared: group.dataset };
    });
    return points.sort((a, b) => a.x - b.x || b.y - a.y);
  });
}

// Left and right go through every point. Up and down change series, and keep the name if they can.
function pointAfterKey(key, current, points) {
  const at = points.indexOf(current);
  const index = { ArrowRight: (at + 1) % points.length, ArrowLeft: Math.max(at, 0) - 1, Home: 0, End: -1 }[key];
  if (index !== undefined) return points.at(index);
  const step = { ArrowDown: 1, ArrowUp: -1 }[key];
  if (!step || !current) return undefined;
  const count = points.at(-1).series + 1;
  const series = points.filter((point) => point.series === (current.series + step + count) % count);
  return series.find((point) => point.own.name === current.own.name) ?? series[0];
}

// Equal records fall on one spot, so the tip names all who are there.
function describePoint(point, points) {
  const { own, shared } = point;
  const twin = (other) => other.series === point.series && other.x === point.x && other.y === point.y;
  const others = points.filter((other) => other !== point && twin(other)).map((other) => other.own.name);
  const lines = [make("strong", {}, own.name), shared.label];
  for (const axis of ["x", "y"]) {
    if (own[axis]) lines.push(shared[axis] ? `${shared[axis]}: ${own[axis]}` : own[axis]);
  }
  if (others.length) {
    const more = others.length - NAMES_IN_TIP;
    lines.push(`Also here: ${others.slice(0, NAMES_IN_TIP).join(", ")}${more > 0 ? ` and ${counted(more)} more` : ""}`);
  }
  return lines.filter(Boolean).map((line) => make("div", {}, line));
}
