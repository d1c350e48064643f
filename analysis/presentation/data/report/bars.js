// Charts of horizontal bars.

const BARS = 8;

/** The sentiments that a selection may hold, complaints first, each as the codes that narrow it to one. */
function sidesOf(selection) {
  if (!isByShare(selection)) return [{}];
  return ["negative", "neutral", "positive"]
    .filter((side) => labels.sentiment.includes(side))
    .map((side) => ({ sentiment: labels.sentiment.indexOf(side) }));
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
