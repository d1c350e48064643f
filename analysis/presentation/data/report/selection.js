// The one selection that every chart, count and list reads, and its form in the address.
// A selection maps a field to a code, which is a position in that field's labels. Only `search` is text.

const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const data = JSON.parse(byId("data").textContent);
const labels = { ...data.labels, until: data.labels.period };
const FIELDS = ["topic", "point", "sentiment", "period", "until", "group", "aspect", "word", "emotion", "search"];

/** The selection with other values for some fields; undefined frees a field. */
function changed(selection, changes) {
  const next = { ...selection };
  if ("topic" in changes) delete next.point;
  if ("period" in changes) delete next.until;
  Object.assign(next, changes);
  return Object.fromEntries(FIELDS.filter((field) => next[field] !== undefined).map((field) => [field, next[field]]));
}

const without = (selection, ...fields) =>
  changed(selection, Object.fromEntries(fields.map((field) => [field, undefined])));

const hasOnly = (selection, ...fields) => Object.keys(selection).every((field) => fields.includes(field));

const coversPeriod = ({ period, until = period }, code) => period <= code && code <= until;

function addressOf(selection) {
  const written = Object.entries(selection).map(([field, code]) => [field, labels[field]?.[code] ?? code]);
  return `#${new URLSearchParams(written)}`;
}

/** An address may come from another report, or be typed, so what this page lacks is dropped. */
function selectionAt(address) {
  const found = {};
  for (const [field, label] of new URLSearchParams(address.slice(1))) {
    if (field === "search" && label.trim()) found.search = label;
    if (FIELDS.includes(field) && labels[field]?.includes(label)) found[field] = labels[field].indexOf(label);
  }
  if ("point" in found) found.topic = data.points[found.point].topic;
  if (!(found.until > found.period)) delete found.until;
  return changed({}, found);
}
