// What all charts are drawn with. Their marks are links, so a tap, a swipe and the keyboard work as anywhere else.

const ROWS = 40;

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
