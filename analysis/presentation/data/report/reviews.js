// The reviews of a selection, with its opinions highlighted.

const REVIEWS = matchMedia("(max-width: 900px)").matches ? 5 : 20;
// A longer review is folded, and starts this many characters before its first highlight.
const LONG = 420;
const LEAD = 60;

/** Each review that the page holds, with its selected opinions. */
function heldReviews(selection) {
  const held = new Map();
  for (const opinion of opinionsOf(selection)) {
    const review = reviewOf[opinion];
    if (columns.text[review] < 0) continue;
    if (!held.has(review)) held.set(review, []);
    held.get(review).push(opinion);
  }
  return [...held];
}

/** A text in pieces, of which the selected opinions and the words searched for are elements. */
function highlighted(text, opinions, search) {
  // Spans count characters as Python does, and JavaScript would count an emoji as two.
  const letters = Array.from(text);
  const hits = search ? [...text.matchAll(new RegExp(searchPattern(search), "giu"))] : [];
  const sought = new Uint8Array(text.length);
  for (const hit of hits) sought.fill(1, hit.index, hit.index + hit[0].length);
  const sides = [];
  for (const opinion of opinions) {
    const start = columns.start[opinion];
    for (let at = start; at < start + columns.length[opinion]; at++)
      sides[at] = labels.sentiment[columns.sentiment[opinion]] ?? "";
  }
  const pieces = [];
  let place = 0;
  letters.forEach((letter, at) => {
    const kind = sought[place] ? "sought" : sides[at];
    if (!pieces.length || pieces.at(-1).kind !== kind) pieces.push({ kind, text: "" });
    pieces.at(-1).text += letter;
    place += letter.length;
  });
  return pieces;
}

/** Hides what stands long before the first highlight, from the start of a word on. */
function folded(pieces, nodes) {
  const isSearch = pieces.some(({ kind }) => kind === "sought");
  const first = pieces.findIndex(({ kind }) => (isSearch ? kind === "sought" : kind !== undefined));
  const before = pieces[first - 1]?.text ?? "";
  if (first < 2 && before.length <= LEAD) return nodes;
  const words = [...new Intl.Segmenter(undefined, { granularity: "word" }).segment(before)];
  const cut =
    words.find(({ index, isWordLike }) => isWordLike && index >= before.length - LEAD)?.index ?? before.length;
  return [
    element("span", "lead", ...nodes.slice(0, first - 1), before.slice(0, cut)),
    element("span", "gap", "…"),
    before.slice(cut),
    ...nodes.slice(first),
  ];
}

function starsOf(rating) {
  const lit = Math.round(rating);
  const stars = element("span", "stars", "★".repeat(lit), element("i", "", "★".repeat(5 - lit)));
  stars.setAttribute("role", "img");
  stars.setAttribute("aria-label", phrase("stars", { stars: rating }));
  return stars;
}

function entry([review, opinions], search) {
  const [text, row, date, stars] = ["words", "row", "date", "stars"].map(
    (name) => data.texts[name][columns.text[review]],
  );
  const facts = Object.entries({ date, group: labels.group[columns.group[review]], row: phrase("row", { row }) });
  const pieces = highlighted(text, opinions, search);
  const nodes = pieces.map(({ kind, text }) => (kind === undefined ? text : element("mark", kind, text)));
  const isLong = text.length > LONG || text.split("\n").length > 8;
  const body = element("p", isLong ? "text folded" : "text", ...(isLong ? folded(pieces, nodes) : nodes));
  const opener = isLong && element("button", "opener", phrases.unfold);
  if (opener)
    opener.addEventListener(
      "click",
      () => (opener.textContent = phrases[body.classList.toggle("folded") ? "unfold" : "fold"]),
    );
  return element(
    "li",
    "",
    element("p", "small", stars && starsOf(stars), ...facts.map(([kind, fact]) => fact && element("span", kind, fact))),
    body,
    opener,
  );
}

function listReviews(selection) {
  const [held, { reviews }] = [heldReviews(selection), part(selection)];
  const notes = [
    !reviews && phrases.none_match,
    held.length < reviews && phrase("sampled", { shown: digits(held.length), total: digits(reviews) }),
    data.sampled && "search" in selection && phrases.sampled_search,
  ];
  byId("listing").textContent = notes.filter(Boolean).join(" ");
  const list = element("ol", "");
  byId("review-list").replaceChildren(
    list,
    paged(list, held, (each) => entry(each, selection.search), REVIEWS),
  );
}
