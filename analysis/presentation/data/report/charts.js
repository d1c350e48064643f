// The kinds of chart. They are made of links, so a tap, a swipe and the keyboard work as anywhere else.

const ROWS = 40;
const BARS = 8;
const MOST_TILES = 6000;
const TICKS = 8;
const LINES = 14;

const length = (share) => `${(100 * share).toFixed(2)}%`;
const largest = (numbers) => numbers.reduce((most, number) => Math.max(most, number), 0);
const bar = (share) => styled(element("i", "bar"), { "--size": share });

function lines(strokes) {
  const drawn = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);
  const svg = drawn("svg");
  svg.setAttribute("viewBox", "0 0 1 1");
  svg.setAttribute("preserveAspectRatio", "none");
  for (const { path, width = 2 } of strokes) {
    const stroke = svg.appendChild(styled(drawn("path"), { "stroke-width": `${width}px` }));
    stroke.setAttribute("d", path);
  }
  return svg;
}

/** The sentiments that a selection may hold, complaints first, each as the codes that narrow it to one. */
function sidesOf(selection) {
  if (!isByShare(selection)) return [{}];
  return ["negative", "neutral", "positive"]
    .filter((side) => labels.sentiment.includes(side))
    .map((side) => ({ sentiment: labels.sentiment.indexOf(side) }));
}

/** A dot on a scale, with the interval behind it. */
function gauge({ value, weight, interval }, place = (share) => share) {
  const band =
    interval &&
    styled(element("i", "band"), { "--from": length(place(interval[0])), "--to": length(place(interval[1])) });
  return element(
    "span",
    `gauge ${weight < THIN ? "thin" : ""}`,
    band,
    styled(element("i", "dot"), { "--at": length(place(value)) }),
  );
}

/** A row for each part: its name and reviews, a bar for each sentiment, and its figure. */
function ranking(base, rows, { isChosen = () => false, below = () => "" } = {}) {
  const sides = sidesOf(base);
  const bySide = (row) => sides.map((side) => part(base, { ...row.codes, ...side }));
  const most = largest(rows.flatMap(bySide).map((each) => each.reviews));
  function line(row) {
    const [[field, code]] = Object.entries(row.codes);
    const figure = figureOf(row);
    const bars = bySide(row).map((each) =>
      each.reviews ? link(each, sideOf(each.selection), bar(each.reviews / most), tallied(each)) : element("span", ""),
    );
    const name = link(row, "name", element("span", "", nameOf(field, code)), sides.length > 1 && tallied(row));
    const share = element(
      "span",
      "share",
      isByShare(base) && gauge(figure),
      figure.text && element("b", "", percent(figure.value)),
    );
    return element("li", isChosen(code) ? "chosen" : "", name, element("div", "bars", ...bars), share, below(row));
  }
  const titles = sides
    .map((side) => sideOf({ ...base, ...side }))
    .map((side) => element("span", side, phrases[`reviews_${side}`]));
  const heading = element(
    "div",
    "heading",
    element("span", ""),
    element("div", "bars", ...titles),
    element("span", "", phrases[isByShare(base) ? "share" : "rate"]),
  );
  const list = element("ol", "");
  return element("div", `ranking ${sides.length > 1 ? "sided" : ""}`, heading, list, paged(list, rows, line, ROWS));
}

/** A list of bars, each with its name over it. */
function barList(found, field, selection, remark = () => "") {
  const most = largest(found.map((each) => each.reviews));
  const chosen = found.find((each) => each.codes[field] === selection[field]);
  function line(each) {
    const name = element("span", "", nameOf(field, each.codes[field]), remark(each));
    return element(
      "li",
      "",
      link(each, each === chosen ? "chosen" : "", name, tallied(each), bar(each.reviews / most)),
    );
  }
  const list = element("ol", "bar-list");
  const more = paged(list, found, line, Math.max(BARS, found.indexOf(chosen) + 1));
  return found.length > 0 && element("div", "", list, more);
}

/** Labels for some of the periods, at steps that suit years of quarters and of months. */
function tickOf(code) {
  const needed = Math.ceil(data.periods.length / TICKS);
  const step =
    (labels.period[0].includes("Q") ? [1, 2, 4, 8, 12] : [1, 2, 3, 4, 6, 12, 24]).find((each) => each >= needed) ??
    needed;
  const first =
    Math.max(
      remembered("year", () => labels.period.findIndex((label) => /(Q1|-01|W01)$/.test(label))),
      0,
    ) % step;
  const turn = (code - first) / step;
  return (
    Number.isInteger(turn) &&
    element("span", `tick ${turn % 2 && data.periods.length > 4 ? "spare" : ""}`, labels.period[code])
  );
}

/** The scale of a trend: for shares the whole or its upper half, and for rates up to a round number. */
function scaleOf(base, figures) {
  const ends = figures.flatMap(({ value, weight, interval }) => [value, ...((weight >= THIN && interval) || [])]);
  if (isByShare(base)) return ends.every((end) => end >= 0.5) ? [0.5, 1] : [0, 1];
  const solid = figures.filter(({ weight }) => weight >= THIN).map(({ value }) => value);
  return [
    0,
    [0.002, 0.004, 0.01, 0.02, 0.04, 0.1, 0.2, 0.4].find((top) => top >= (largest(solid) || largest(ends))) ?? 1,
  ];
}

/** A column for each period: the figure above, and the reviews below. `marksAt` gives a period's changes. */
function trend(base, selection, marksAt) {
  const found = data.periods.map((_, period) => part(base, { period }));
  const figures = found.map(figureOf);
  const hasFigures = figures.some((figure) => figure.text);
  const [bottom, top] = scaleOf(
    base,
    figures.filter((figure) => figure.weight),
  );
  const place = (share) => Math.min(Math.max((share - bottom) / (top - bottom), 0), 1);
  const most = largest(found.map((each) => each.reviews));

  function column(each, period) {
    const [{ partial }, marks] = [data.periods[period], marksAt(period)];
    const remark = [partial && phrases.partial, ...marks.map((mark) => mark.text)].filter(Boolean).join("\n");
    const signs = element("span", "signs", ...marks.map((mark) => element("b", mark.side, mark.sign)));
    const upper = hasFigures && (figures[period].weight ? gauge(figures[period], place) : element("span", "gauge"));
    const children = [signs, upper, element("span", "volume", bar(each.reviews / most)), tickOf(period)];
    const classes = `${partial ? "partial" : ""} ${coversPeriod(selection, period) ? "chosen" : ""}`;
    return each.reviews ? link({ ...each, remark }, classes, ...children) : element("div", classes, ...children);
  }
  const isSolid = (period) => figures[period]?.weight >= THIN;
  const steps = figures.map(({ value }, at) =>
    isSolid(at) ? `${isSolid(at - 1) ? "L" : "M"}${(at + 0.5) / found.length} ${1 - place(value)}` : "",
  );
  const axis = (name, ...marks) => element("div", name, ...marks.map((mark) => element("span", "", mark)));
  const upper = axis("upper", ...[top, (top + bottom) / 2, bottom].map((share) => `${digits(100 * share)}%`));
  const plot = element("div", "plot", hasFigures && lines([{ path: steps.join("") }]), ...found.map(column));
  const scales = element("div", "scales", hasFigures && upper, axis("lower", digits(most), "0"));
  return element("div", `trend ${sideOf(base)} ${found.length > 80 ? "dense" : ""}`, scales, plot);
}

/** The outline of a trend, from nothing up to its peak. */
function spark(base) {
  const figures = data.periods.map((_, period) => figureOf(part(base, { period })));
  const solid = [...figures.entries()].filter(([, { weight }]) => weight >= THIN);
  const most = largest(solid.map(([, { value }]) => value)) || 1;
  return lines([
    {
      path: solid
        .map(([at, { value }], turn) => `${turn ? "L" : "M"}${at / (figures.length - 1)} ${1 - value / most}`)
        .join(""),
      width: 1.3,
    },
  ]);
}

/**
 * A table of tiles. `rows` and `across` hold codes, where {} stands for all together.
 * `paint` gives a tile's colour, its strength from 0 to 1, and any `text`, `sign`, `remark` or `isBold`.
 */
function grid(base, rows, across, paint, selection) {
  const isOverTime = "period" in across[0];
  const title = (codes) =>
    Object.entries(codes).map(([field, code]) => nameOf(field, code))[0] ?? phrases.overall_trend;
  const named = (codes) => link(part(base, codes), "", title(codes));
  function tile(codes) {
    const found = part(base, codes);
    if (!found.reviews) return element("td", "");
    const { colour = "white", strength, text, sign, remark, isBold } = paint(found);
    const isChosen = Object.entries(codes).every(([field, code]) =>
      field === "period" ? coversPeriod(selection, code) : selection[field] === code,
    );
    const made = link(
      { ...found, remark },
      `${isBold ? "bold" : ""} ${isChosen ? "chosen" : ""}`,
      sign || (isOverTime && strength === undefined ? "·" : element("span", "", text)),
    );
    return element(
      "td",
      strength === undefined ? "thin" : "",
      styled(made, { "--colour": colour, "--strength": length(strength ?? 0) }),
    );
  }
  const heads = across.map((codes) => element("th", "", isOverTime ? tickOf(codes.period) : named(codes)));
  const body = element("tbody", "");
  const line = (row) =>
    element("tr", "", element("th", "", named(row)), ...across.map((codes) => tile({ ...row, ...codes })));
  const more = paged(body, rows, line, Math.min(ROWS, Math.ceil(MOST_TILES / across.length)));
  const table = element(
    "table",
    isOverTime ? "over-time" : "",
    element("thead", "", element("tr", "", element("th", ""), ...heads)),
    body,
  );
  return element(
    "div",
    "",
    element("div", "grid", styled(table, { "--columns": across.length })),
    element("p", "note", phrases.sideways),
    more,
  );
}

/** Two columns of words. Unlike a force layout, they never put one label on another. */
function network(left, right, strength, selection) {
  const height = (at, words) => (at + 0.5) / words.length;
  const pairs = left.flatMap((aspect, from) =>
    right.map((word, to) => [height(from, left), height(to, right), strength(aspect, word)]),
  );
  const drawn = pairs
    .filter(([, , reviews]) => reviews)
    .sort((one, other) => other[2] - one[2])
    .slice(0, LINES);
  const most = drawn[0]?.[2];
  const strokes = drawn.map(([from, to, reviews]) => ({
    path: `M0 ${from}C.5 ${from} .5 ${to} 1 ${to}`,
    width: 1 + 6 * (reviews / most) ** 0.75,
  }));
  const word = (field) => (each) =>
    link(
      each,
      each.codes[field] === selection[field] ? "chosen" : "",
      element("span", "", labels[field][each.codes[field]]),
      tallied(each),
    );
  return element(
    "div",
    "network",
    element("div", "", ...left.map(word("aspect"))),
    lines(strokes),
    element("div", "", ...right.map(word("word"))),
  );
}
