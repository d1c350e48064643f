// Charts over the calendar.

const TICKS = 8;
const RATE_SCALES = [0.002, 0.004, 0.01, 0.02, 0.04, 0.1, 0.2, 0.4, 1];

// Steps that suit years of quarters and of months, so that ticks fall on the starts of years.
const leastStep = Math.ceil(data.periods.length / TICKS);
const tidySteps = labels.period[0]?.includes("Q") ? [1, 2, 4, 8, 12] : [1, 2, 3, 4, 6, 12, 24];
const tickStep = tidySteps.find((step) => step >= leastStep) ?? leastStep;
const firstYear = labels.period.findIndex((label) => /(Q1|-01|W01)$/.test(label));

/** A phone leaves out every second label. */
function tickOf(period) {
  const turn = (period - Math.max(firstYear, 0)) / tickStep;
  const isSpare = turn % 2 && data.periods.length > TICKS / 2;
  return Number.isInteger(turn) && element("span", isSpare ? "tick spare" : "tick", labels.period[period]);
}

/** For shares the whole scale or its upper half, and for rates up to a round number. */
function scaleOf(base, figures) {
  const values = figures.filter(({ weight }) => weight).map(({ value }) => value);
  const solid = figures.filter(({ weight }) => weight >= THIN);
  if (isByShare(base))
    return [Math.min(...values, ...solid.flatMap(({ interval }) => interval ?? [])) >= 0.5 ? 0.5 : 0, 1];
  const most = largest(solid.map(({ value }) => value)) || largest(values);
  return [0, RATE_SCALES.find((top) => top >= most)];
}

/** A column for each period: the figure above, and the reviews below. `marksAt` gives a period's changes. */
function trend(base, selection, marksAt) {
  const found = data.periods.map((_, period) => part(base, { period }));
  const figures = found.map(figureOf);
  const hasFigures = figures.some((figure) => figure.text);
  const [bottom, top] = scaleOf(base, figures);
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
  const corners = solid.map(([at, { value }]) => `${at / (figures.length - 1)} ${1 - value / most}`);
  return lines(corners.length ? [{ path: `M${corners.join("L")}`, width: 1.3 }] : []);
}
