// The things judged, and the words used for them.

const LINES = 14;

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
