"use strict";
// Reviewers' words reach the page only as text nodes, or in chart labels that Python has escaped.

const { texts, opinions, heads, opening, sentiments, periods, groups, phrases } = JSON.parse(byId("data").textContent);
const filters = byId("filters").elements;
const phone = matchMedia("(max-width: 600px)");
const PAGE = 10;

let topic = opening;
let unlisted = [];

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

const phrase = (key, value) => phrases[key].replace(/\{\w+\}/, value);

const topicAt = (point, holder) => holder.layout.meta.topics[point.y] ?? topic;

// What a click on a point of each chart does. Points know their topic, period and group by position.
const clicks = {
  topics: (point, holder) => open({ topic: topicAt(point, holder) }),
  emotions: (point, holder) => clicks.topics(point, holder),
  changes: (point, holder) => open({ topic: topicAt(point, holder), period: periods[point.x] }),
  comparison: (point, holder) => open({ topic: topicAt(point, holder), group: filters.group.options[point.x + 1].value }),
  trend: (point) => open({ topic, period: periods[point.x] }, "reviews"),
  words: (point, holder) => {
    if (point.customdata) open({ topic, search: point.customdata, sentiment: holder.dataset.side }, "reviews");
  },
};

async function draw(holder) {
  const { chart: name, ofTopic } = holder.dataset;
  await plot(holder, name ? charts.whole[name] : charts.byTopic[topic][ofTopic]);
  if (phone.matches) await Plotly.relayout(holder, holder.layout.meta.narrow);
  const click = "side" in holder.dataset ? clicks.words : clicks[name ?? ofTopic];
  if (click) holder.on("plotly_click", ({ points }) => click(points[0], holder));
}

function choose(number) {
  topic = number;
  for (const header of all("[data-about]")) header.hidden = Number(header.dataset.about) !== topic;
  for (const button of all("#picker button")) {
    button.setAttribute("aria-pressed", Number(button.value) === topic);
    if (Number(button.value) === topic) button.parentNode.scrollLeft = button.offsetLeft - 40;
  }
  list();
  return Promise.all(all("[data-of-topic]").map(draw));
}

function open(wanted, target = "explore") {
  for (const filter of filters) filter.value = wanted[filter.name] ?? "";
  if (Number(wanted.topic) === topic) list();
  else choose(Number(wanted.topic));
  byId(target).scrollIntoView();
}

// Spans count characters as Python does, and JavaScript would count an emoji as two.
const characters = (text) => Array.from(texts.words[text]);

function matches(opinion) {
  const text = opinions.text[opinion];
  const { sentiment, period, group, search } = filters;
  if (sentiment.value && sentiments[opinions.sentiment[opinion]] !== sentiment.value) return false;
  if (period.value && periods[texts.period[text]] !== period.value) return false;
  if (group.value && groups[texts.group[text]] !== group.value) return false;
  const wanted = search.value.trim().toLowerCase();
  // The networks show an opinion word in its normal form: "not work" for "doesn't work".
  if (!wanted || heads[opinions.head[opinion]].toLowerCase() === wanted) return true;
  return characters(text).slice(opinions.start[opinion], opinions.end[opinion]).join("").toLowerCase().includes(wanted);
}

function list() {
  const found = new Map();
  opinions.topic.forEach((own, opinion) => {
    if (own !== topic || !matches(opinion)) return;
    const text = opinions.text[opinion];
    if (!found.has(text)) found.set(text, []);
    found.get(text).push(opinion);
  });
  unlisted = [...found];
  const reviews = new Set(unlisted.map(([text]) => texts.row[text])).size;
  byId("matching").textContent = phrase("matching", reviews.toLocaleString("en"));
  byId("review-list").replaceChildren();
  listMore();
}

function listMore() {
  byId("review-list").append(...unlisted.splice(0, PAGE).map(([text, found]) => review(text, found)));
  byId("more").hidden = !unlisted.length;
}

// Exports often hold entities such as &hellip;. Each is decoded alone, so no tag is ever parsed.
const decoded = (letters) =>
  letters.join("").replace(/&#?\w+;/g, (entity) => new DOMParser().parseFromString(entity, "text/html").body.textContent || " ");

function review(text, found) {
  const letters = characters(text);
  const body = element("p", "");
  let done = 0;
  for (const opinion of found) {
    const [start, end] = [opinions.start[opinion], opinions.end[opinion]].map((edge) => Math.max(edge, done));
    if (start === end) continue;
    const mark = element("mark", sentiments[opinions.sentiment[opinion]], decoded(letters.slice(start, end)));
    body.append(decoded(letters.slice(done, start)), mark);
    done = end;
  }
  body.append(decoded(letters.slice(done)));

  const facts = [texts.date[text], groups[texts.group[text]], phrase("row", texts.row[text])];
  const line = element("p", "small", ...facts.filter(Boolean).map((fact) => element("span", "", fact)));
  if (texts.stars[text]) {
    const lit = Math.round(texts.stars[text]);
    const stars = element("span", "stars", "★".repeat(lit), element("i", "", "★".repeat(5 - lit)));
    line.prepend(Object.assign(stars, { role: "img", ariaLabel: phrase("stars", texts.stars[text]) }));
  }
  return element("li", "", line, body);
}

for (const link of all("a[data-topic]")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    open(link.dataset);
  });
}
// Plotly reports clicks on marks but not on their labels, which are what people aim at.
for (const holder of all(".chart")) {
  holder.addEventListener("click", ({ target }) => {
    const position = (node) => [...node.parentNode.children].indexOf(node);
    const [name, word] = [target.closest(".ytick"), target.closest(".textpoint")];
    if (name) clicks.topics({ y: position(name) }, holder);
    if (word) clicks.words({ customdata: holder.data[position(word.closest(".trace"))].customdata[position(word)] }, holder);
  });
}
for (const button of all("#picker button")) {
  button.addEventListener("click", () => {
    filters.search.value = "";
    choose(Number(button.value));
    if (byId("explore").getBoundingClientRect().top < 0) byId("explore").scrollIntoView();
  });
}
byId("filters").addEventListener("input", list);
byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("more").addEventListener("click", listMore);
phone.addEventListener("change", () => all(".chart").forEach(draw));

whenDrawn([...all("[data-chart]").map(draw), choose(topic)]);
