// What is said of a part of the reviews: its name, its figure, and the link that selects it.
// Users' words reach the page only as text nodes and attributes.

const { phrases, thin: THIN } = data;
const hasSentiment = POSITIVE >= 0;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children.filter(Boolean));
  return made;
}

function styled(made, style) {
  for (const [name, value] of Object.entries(style)) made.style.setProperty(name, value);
  return made;
}

const phrase = (key, values) => phrases[key].replace(/\{(\w+)\}/g, (_, name) => values[name]);
const digits = new Intl.NumberFormat("en").format;
const counted = (number, noun) => phrases.nouns[noun].at(number === 1 ? 0 : -1).replace("{}", digits(number));

const [whole, tenths] = [0, 1].map(
  (minimumFractionDigits) =>
    new Intl.NumberFormat("en", { style: "percent", roundingMode: "halfEven", minimumFractionDigits }).format,
);

/** As `percent` in wording.py. */
const percent = (share) =>
  (share > 0 && share < 0.095) || (share > 0.99 && share < 1)
    ? tenths(Math.min(Math.max(share, 0.001), 0.999))
    : whole(share);

const NAMES = {
  topic: (code) => data.topics[code].name,
  point: (code) => data.points[code].name,
  sentiment: (code) => phrases[labels.sentiment[code]],
  period: (code) => data.periods[code]?.title ?? phrases.no_date,
  emotion: (code) => phrases.emotions[labels.emotion[code]],
  search: (text) => `“${text.trim()}”`,
};

const nameOf = (field, code) => NAMES[field]?.(code) ?? labels[field][code];

/** The one sentiment that a selection is held to, or "" where it has several or the model has none. */
const sideOf = ({ sentiment, point }) => labels.sentiment[sentiment ?? data.points[point]?.sentiment] ?? "";

/** Held to one sentiment, a positive share says nothing, and the share of all reviews takes its place. */
const isByShare = (selection) => hasSentiment && !sideOf(selection);

/** Intervals need the fit's draws, so there are only those of the tables. */
function intervalOf(selection) {
  const { topic, point, period, group } = selection;
  return hasOnly(selection, "topic", "point", "period", "group")
    ? data.intervals[[topic, point, period, group]]
    : undefined;
}

/** A part's `value`, the `weight` of what it is a share of, its `interval` if known, and all that as `text`. */
function figureOf({ selection, reviews, opinions, positive }) {
  const byShare = isByShare(selection);
  const weight = byShare ? opinions : reviewsAround(selection);
  const [value, interval] = [(byShare ? positive : reviews) / weight, intervalOf(selection)];
  const saysNothing =
    !reviews ||
    (!byShare && (hasOnly(selection, "period", "until", "group") || (data.sampled && "search" in selection)));
  const share = phrase(byShare ? "overall" : "of_these", { share: percent(value), reviews: counted(weight, "review") });
  const text = interval
    ? phrase("with_interval", { figure: share, low: percent(interval[0]), high: percent(interval[1]) })
    : share;
  return { value, weight, interval, text: saysNothing ? "" : text };
}

const factsOf = (found) =>
  [counted(found.reviews, "review"), counted(found.opinions, "opinion"), figureOf(found).text].filter(Boolean);

/** Every mark of every chart is one of these, so its count and its address cannot disagree. */
function link(found, className, ...children) {
  const names = Object.entries(found.codes).map(([field, code]) => nameOf(field, code));
  const made = Object.assign(element("a", className, ...children), { href: addressOf(found.selection) });
  made.setAttribute(
    "aria-label",
    [names.join(" · "), factsOf(found).join(" · "), found.remark].filter(Boolean).join("\n"),
  );
  return made;
}

const tallied = (found) => element("span", "count", digits(found.reviews));

/** Fills a holder some items at a time, and returns the button that asks for more. */
function paged(holder, items, make, size) {
  const button = element("button", "more");
  function more() {
    const shown = holder.childElementCount;
    holder.append(...items.slice(shown, shown + size).map(make));
    button.textContent = phrase("more", { count: digits(items.length - holder.childElementCount) });
    button.hidden = holder.childElementCount === items.length;
  }
  button.addEventListener("click", more);
  more();
  return button;
}
