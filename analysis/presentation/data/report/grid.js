// A table of tiles, whose rows keep their names in sight while it scrolls.

const MOST_TILES = 6000;

/**
 * `rows` and `across` hold codes, where {} stands for all together.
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

/** Once a grid is on the page: says whether it scrolls, and brings the chosen period or the latest into view. */
function settle(holder) {
  holder.nextSibling.hidden = holder.scrollWidth <= holder.clientWidth;
  if (!holder.querySelector(".over-time")) return;
  const chosen = holder.querySelector(".chosen")?.parentNode;
  holder.scrollLeft = chosen ? chosen.offsetLeft - 0.6 * holder.clientWidth : holder.scrollWidth;
}
