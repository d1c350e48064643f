// Counts of any selection. The page carries the labels of every opinion, even where it samples the texts.

async function unpacked([width, packed]) {
  const letters = atob(packed);
  const bytes = new Uint8Array(letters.length).map((_, at) => letters.charCodeAt(at));
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
  return new { 1: Int8Array, 2: Int16Array, 4: Int32Array }[width](await new Response(stream).arrayBuffer());
}

const columns = {};
for (const [name, packed] of Object.entries(data.columns)) columns[name] = await unpacked(packed);

function offsets(lengths) {
  const starts = new Int32Array(lengths.length + 1);
  lengths.forEach((length, at) => (starts[at + 1] = starts[at] + length));
  return starts;
}

const firstOpinion = offsets(columns.opinions);
const firstWord = offsets(columns.words);
const reviewOf = new Int32Array(columns.topic.length);
columns.opinions.forEach((_, review) => reviewOf.fill(review, firstOpinion[review], firstOpinion[review + 1]));
const everyOpinion = reviewOf.map((_, opinion) => opinion);
const POSITIVE = labels.sentiment.indexOf("positive");
const NOTHING = { reviews: 0, opinions: 0, positive: 0, originals: 0, last: -1 };

const memory = new Map();

function remembered(key, make) {
  const text = JSON.stringify(key);
  if (!memory.has(text)) memory.set(text, make());
  return memory.get(text);
}

/** Keeps only the tallies of all reviews, which every selection needs. */
function forget() {
  for (const key of memory.keys()) if (!key.startsWith('["tallies",{}')) memory.delete(key);
}

function codeOf(field) {
  const column = columns[field];
  if (!column) return () => 0;
  return ["period", "group", "emotion"].includes(field)
    ? (opinion) => column[reviewOf[opinion]]
    : (opinion) => column[opinion];
}

/** Matches in any case, with either kind of apostrophe or quotation mark, and with any spacing. */
function searchPattern(search) {
  const escaped = search.trim().replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");
  return new RegExp(`(${escaped.replace(/['‘’]/g, "['‘’]").replace(/["“”]/g, '["“”]').replace(/\s+/g, "\\s+")})`, "iu");
}

function testOf(field, selection) {
  const wanted = selection[field];
  if (field === "search") {
    const pattern = searchPattern(wanted);
    const hits = data.texts.words.map((text) => pattern.test(text));
    return (opinion) => hits[columns.text[reviewOf[opinion]]];
  }
  if (field === "word")
    return (opinion) => columns.word.subarray(firstWord[opinion], firstWord[opinion + 1]).includes(wanted);
  const code = codeOf(field);
  return field === "period"
    ? (opinion) => coversPeriod(selection, code(opinion))
    : (opinion) => code(opinion) === wanted;
}

/** In the order of their reviews, the newest first. */
function opinionsOf(selection) {
  const fields = Object.keys(without(selection, "until"));
  const narrowed = (opinions, field) => opinions.filter(testOf(field, selection));
  return remembered(["opinions", selection], () => fields.reduce(narrowed, everyOpinion));
}

/** The tallies of a selection by two fields, either of which may be missing. Only `across` may be "word". */
function tallies(selection, across, down) {
  return remembered(["tallies", selection, across, down], () => {
    const found = new Map();
    const [column, row, width] = [codeOf(across), codeOf(down), labels[across]?.length ?? 1];
    function count(opinion, code) {
      if (code < 0 || row(opinion) < 0) return;
      const key = row(opinion) * width + code;
      let tally = found.get(key);
      if (!tally) found.set(key, (tally = { ...NOTHING }));
      tally.opinions++;
      if (columns.sentiment[opinion] === POSITIVE) tally.positive++;
      if (tally.last === reviewOf[opinion]) return;
      tally.last = reviewOf[opinion];
      tally.reviews++;
      tally.originals += columns.original[tally.last];
    }
    for (const opinion of opinionsOf(selection)) {
      if (across !== "word") count(opinion, column(opinion));
      else for (let at = firstWord[opinion]; at < firstWord[opinion + 1]; at++) count(opinion, columns.word[at]);
    }
    return found;
  });
}

/** A part of a selection, by up to two fields that it leaves free: the part's own selection, and its tally. */
function part(selection, wanted = {}) {
  const codes = changed({}, wanted);
  const [across, down] = Object.keys(codes).reverse();
  const key = (codes[down] ?? 0) * (labels[across]?.length ?? 1) + (codes[across] ?? 0);
  const topic = "point" in codes ? { topic: data.points[codes.point].topic } : {};
  const tally = tallies(selection, across, down).get(key) ?? NOTHING;
  return { ...tally, codes, selection: changed(selection, { ...topic, ...codes }) };
}

/** The parts of a selection by one field, in the order of its labels. None is empty. */
function parts(selection, field) {
  const codes = [...tallies(selection, field).keys()].sort((one, other) => one - other);
  return codes.map((code) => part(selection, { [field]: code }));
}

const largestFirst = (found) => found.toSorted((one, other) => other.reviews - one.reviews);

/** All the reviews of a selection's periods and group, whatever they are about. */
function reviewsAround({ period, until = period, group }) {
  if (period === undefined) return part({}, { group }).reviews;
  let reviews = 0;
  for (let each = period; each <= until; each++) reviews += part({}, { period: each, group }).reviews;
  return reviews;
}
