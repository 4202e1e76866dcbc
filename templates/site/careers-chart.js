// One player's estimate and interval in each season, with the raw rate and the average.
"use strict";

// In pixels.
const CAREER_CHART = { height: 230, top: 10, bottom: 24, letterWidth: 7.5 };
const LONGEST_SEASON_NAME = 16;

// Draws the records of `readRecord`, in careers.js, at this width.
function careerChart(data, records, width) {
  const { height, top, bottom, letterWidth } = CAREER_CHART;
  const first = records[0].place;
  const seasons = data.seasons.slice(first, records.at(-1).place + 1);
  const averages = averagesOver(data, records, seasons);
  const ticks = roundTicks(...rangeToShow(records, averages), data);
  const low = ticks[0].value;
  const high = ticks.at(-1).value;
  const left = 14 + letterWidth * Math.max(...ticks.map((tick) => tick.text.length));
  const step = (width - left) / seasons.length;
  // `x` takes a position among the seasons shown, and `y` takes a rate.
  const axes = {
    left,
    width,
    step,
    low,
    high,
    x: (position) => left + (position + 0.5) * step,
    y: (rate) => top + ((high - rate) / (high - low)) * (height - top - bottom),
  };
  return makeSvg(
    "svg",
    { viewBox: `0 0 ${width} ${height}` },
    ...ticks.flatMap((tick) => gridLine(axes, tick)),
    ...seasonLabels(axes, seasons),
    averageLine(axes, averages),
    ...records.map((record) => seasonMarks(axes, record, record.place - first)),
  );
}

// The average to compare with in each season. In a league of groups it is the player's own group's,
// and so a season that the player missed has none.
function averagesOver(data, records, seasons) {
  if (!data.average) return seasons.map((season) => data.rates[season.average]);
  const averages = seasons.map(() => null);
  for (const { place, average } of records) averages[place - records[0].place] = average.value;
  return averages;
}

function rangeToShow(records, averages) {
  const ends = records.flatMap(({ lower, upper }) => [lower.value, upper.value]);
  const needed = [...ends, ...averages.filter((average) => average !== null)];
  const least = Math.min(...needed);
  const most = Math.max(...needed);
  // One success in one attempt must not flatten the rest of a career.
  const isNear = (rate) => Math.abs(rate - (least + most) / 2) <= 1.5 * (most - least);
  const raw = records.map((record) => record.raw.value).filter(isNear);
  return [Math.min(least, ...raw), Math.max(most, ...raw)];
}

function gridLine({ left, width, y }, { value, text }) {
  return [
    makeSvg("path", { class: "grid", d: `M${left} ${y(value)}H${width}` }),
    makeSvg("text", { x: left - 6, y: y(value) + 4, "text-anchor": "end" }, text),
  ];
}

// Every season's name, or every second or third: the most that do not touch.
function seasonLabels({ width, step, x }, seasons) {
  const names = seasons.map(({ name }) => {
    return name.length > LONGEST_SEASON_NAME ? `${name.slice(0, LONGEST_SEASON_NAME - 1)}…` : name;
  });
  const widest = CAREER_CHART.letterWidth * Math.max(...names.map((name) => name.length));
  const every = Math.ceil((widest + 12) / step);
  return names.flatMap((name, at) => {
    if (at % every !== 0 || x(at) + widest / 2 > width) return [];
    return makeSvg("text", { x: x(at), y: CAREER_CHART.height - 5, "text-anchor": "middle" }, name);
  });
}

// A level stretch for each season, joined to the one before if that has an average.
function averageLine({ left, step, y }, averages) {
  const stretches = averages.map((average, at) => {
    if (average === null) return "";
    const isJoined = at > 0 && averages[at - 1] !== null;
    return `${isJoined ? "L" : "M"}${left + at * step} ${y(average)}h${step}`;
  });
  return makeSvg("path", { class: "league", d: stretches.join("") });
}

function seasonMarks(axes, { raw, estimate, lower, upper }, position) {
  const { y } = axes;
  const x = axes.x(position);
  const radius = clamped(axes.step / 3, 1.2, 4);
  const bar = `M${x} ${y(lower.value)}V${y(upper.value)}`;
  return makeSvg(
    "g",
    {},
    makeSvg("title", {}, `${estimate.text} (${lower.text} to ${upper.text})`),
    makeSvg("path", { class: "interval", d: bar, "stroke-width": 0.7 * radius }),
    rawMark(axes, x, raw.value, radius),
    makeSvg("circle", { class: "estimate", cx: x, cy: y(estimate.value), r: radius }),
  );
}

// A ring, or else a triangle at the edge that points to a rate which is off the scale.
function rawMark({ low, high, y }, x, rate, radius) {
  if (low <= rate && rate <= high) {
    return makeSvg("circle", { class: "raw", cx: x, cy: y(rate), r: 0.9 * radius });
  }
  const edge = y(clamped(rate, low, high));
  const outwards = rate > high ? -radius : radius;
  const triangle = `M${x - radius} ${edge - outwards}h${2 * radius}L${x} ${edge + outwards}z`;
  return makeSvg("path", { class: "raw beyond", d: triangle });
}

// About five round values that span the range, each with its `value` and its `text`.
function roundTicks(low, high, data) {
  const { scale, write } = rateStyle(data);
  const rough = (scale * (high - low) || 0.01) / 5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  // The small amounts keep a value that is round already from going to the next step.
  const decimals = Math.max(Math.ceil(-Math.log10(step) - 1e-9), 0);
  const first = Math.floor((scale * low) / step + 1e-9);
  const last = Math.max(Math.ceil((scale * high) / step - 1e-9), first + 1);
  const ticks = [];
  for (let count = first; count <= last; count += 1) {
    ticks.push({ value: (count * step) / scale, text: write(count * step, decimals) });
  }
  return ticks;
}

// How the report writes a rate, such as 29.1%, 0.291 or .291. It prints the rate times `scale`.
function rateStyle(data) {
  const isPercent = data.texts[0].endsWith("%");
  const dropsZero = data.texts.some((text) => /^−?\./.test(text));
  function write(number, decimals) {
    const digits = dropsZero ? Math.max(decimals, 3) : decimals;
    const options = { minimumFractionDigits: digits, maximumFractionDigits: digits };
    const text = number.toLocaleString("en", options).replace("-", "−");
    return (dropsZero ? text.replace(/^0/, "") : text) + (isPercent ? "%" : "");
  }
  return { scale: (data.scale ?? 1) * (isPercent ? 100 : 1), write };
}
