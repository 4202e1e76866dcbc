// One player's estimate and interval in each season, with the raw rate and the league's average.
"use strict";

function careerChart(data, records, width) {
  const [height, top, bottom] = [230, 10, 24];
  const first = records[0].place;
  const seasons = data.seasons.slice(first, records.at(-1).place + 1);
  const league = seasons.map((season) => data.rates[season.average]);
  const bounds = [...league, ...records.flatMap(({ lower, upper }) => [lower.value, upper.value])];
  const [least, most] = [Math.min(...bounds), Math.max(...bounds)];
  // One success in one attempt must not flatten the rest of a career.
  const isNear = (rate) => Math.abs(rate - (least + most) / 2) <= 1.5 * (most - least);
  const values = [least, most, ...records.map(({ raw }) => raw.value).filter(isNear)];
  const ticks = roundTicks(Math.min(...values), Math.max(...values), data.texts[0]);
  const [low, high] = [ticks[0].value, ticks.at(-1).value];
  const left = 14 + 7.5 * Math.max(...ticks.map((tick) => tick.text.length));
  const step = (width - left) / seasons.length;
  const x = (place) => left + (place - first + 0.5) * step;
  const y = (rate) => top + ((high - rate) / (high - low)) * (height - top - bottom);
  const r = clamped(step / 3, 1.2, 4);

  const grid = ticks.flatMap(({ value, text }) => [
    makeSvg("path", { class: "grid", d: `M${left} ${y(value)}H${width}` }),
    makeSvg("text", { x: left - 6, y: y(value) + 4, "text-anchor": "end" }, text),
  ]);
  const names = seasons.map(({ name }) => (name.length > 16 ? `${name.slice(0, 15)}…` : name));
  const room = 12 + 7.5 * Math.max(...names.map((name) => name.length));
  const labels = names.flatMap((name, at) => {
    const middle = x(first + at);
    const fits = at % Math.ceil(room / step) === 0 && middle + room / 2 - 6 <= width;
    return fits ? makeSvg("text", { x: middle, y: height - 5, "text-anchor": "middle" }, name) : [];
  });
  const steps = league.map((rate, at) => `${at ? "L" : "M"}${left + at * step} ${y(rate)}h${step}`);
  const marks = records.flatMap(({ place, raw, estimate, lower, upper }) => [
    makeSvg("path", { class: "interval", d: `M${x(place)} ${y(lower.value)}V${y(upper.value)}`, "stroke-width": r * 0.7 }),
    low <= raw.value && raw.value <= high
      ? makeSvg("circle", { class: "raw", cx: x(place), cy: y(raw.value), r: r * 0.9 })
      : edgeMark(x(place), y(clamped(raw.value, low, high)), raw.value > high ? -r : r),
    makeSvg("circle", { class: "estimate", cx: x(place), cy: y(estimate.value), r }),
  ]);
  const line = makeSvg("path", { class: "league", d: steps.join("") });
  return makeSvg("svg", { viewBox: `0 0 ${width} ${height}` }, ...grid, ...labels, line, ...marks);
}

const edgeMark = (x, y, r) => makeSvg("path", { class: "raw beyond", d: `M${x - r} ${y - r}h${2 * r}L${x} ${y + r}z` });

// Round values that span the range, written as the report writes the example rate.
function roundTicks(low, high, example) {
  const rough = (high - low || 0.01) / 5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const decimals = Math.ceil(-Math.log10(step) - 1e-9);
  const [scale, places] = example.endsWith("%") ? [100, decimals - 2] : [1, decimals];
  const bare = /^−?\./.test(example);
  const write = (value) => {
    const digits = Math.max(places, bare ? 3 : 0);
    const text = (scale * value).toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });
    return (bare ? text.replace(/^0/, "") : text).replace("-", "−") + (scale > 1 ? "%" : "");
  };
  const from = Math.floor(low / step + 1e-9);
  const count = Math.max(Math.ceil(high / step - 1e-9) - from, 1);
  return Array.from({ length: count + 1 }, (_, at) => ({ value: (from + at) * step, text: write((from + at) * step) }));
}
