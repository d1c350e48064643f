// Keeps the page, the filters and the address on one selection.

const filters = byId("filters");
const isStacked = matchMedia("(max-width: 900px)");
let selection;

function titleOf(field) {
  const name = nameOf(field, selection[field]);
  return field === "period" && "until" in selection
    ? phrase("span", { first: name, last: nameOf("period", selection.until) })
    : name;
}

function showChosen() {
  const fields = Object.keys(without(selection, "until"));
  function chip(field) {
    const made = Object.assign(element("a", "chip", element("span", "", titleOf(field)), "✕"), {
      href: addressOf(without(selection, field)),
    });
    made.setAttribute("aria-label", phrase("remove", { filter: titleOf(field) }));
    return made;
  }
  byId("chips").replaceChildren(...fields.map(chip));
  document.body.classList.toggle("narrowed", fields.length > 0);
  document.body.classList.toggle("by-share", isByShare(selection));

  const subject = ["point", "topic"].find((field) => field in selection);
  const rest = fields.filter((field) => field !== subject).map(titleOf);
  const [topic, point] = [data.topics[selection.topic], data.points[selection.point]];
  byId("subject").textContent = subject ? titleOf(subject) : phrases.all_reviews;
  byId("within").textContent = rest.join(" · ");
  const facts = factsOf(part(selection));
  if (point?.stars && hasOnly(selection, "topic", "point")) facts.push(point.stars);
  byId("facts").replaceChildren(...facts.map((fact) => element("span", "", fact)));
  byId("doubted").hidden = !topic?.doubted;
}

function showFilters() {
  for (const filter of filters.querySelectorAll("select")) filter.value = selection[filter.name] ?? "";
  const span = Object.assign(byId("span"), { hidden: !("until" in selection) });
  if (!span.hidden) Object.assign(span, { selected: true, textContent: titleOf("period") });
  if (filters.search.value.trim() !== (selection.search ?? "").trim()) filters.search.value = selection.search ?? "";
}

/** The rows of the list of changes are findings about all reviews, so they are only left out or kept. */
function showChanges() {
  for (const row of all(".findings li")) {
    const about = selectionAt(row.querySelector("a").hash);
    row.hidden = ["topic", "point"].some((field) => field in selection && selection[field] !== about[field]);
  }
  for (const card of all(".findings")) card.hidden = !card.querySelector("li:not([hidden])");
}

function show() {
  selection = selectionAt(location.hash);
  forget();
  showChosen();
  showFilters();
  showChanges();
  listReviews(selection);
  byId("reviews").scrollTop = 0;
  for (const holder of all("[data-view]")) {
    const chart = VIEWS[holder.dataset.view](selection);
    holder.replaceChildren(chart || "");
    holder.closest(".card").hidden = !chart;
  }
  all(".grid").forEach(settle);
}

/** Moves to an address. The card that was clicked stays in place, unless its reviews would be out of sight. */
function go(address, from, { replace = false } = {}) {
  const card = from.closest("#charts .card");
  const [topic, top] = [selection.topic, card?.getBoundingClientRect().top];
  const left = card?.querySelector(".grid")?.scrollLeft;
  if (address !== (location.hash || "#")) history[replace ? "replaceState" : "pushState"](null, "", address);
  show();
  card?.querySelector(".grid")?.scrollTo(left, 0);
  if (card && !card.hidden && !isStacked.matches && topic === selection.topic) {
    scrollBy(0, card.getBoundingClientRect().top - top);
    // The link was drawn anew, and the keyboard should go on from it.
    card.querySelector(`a[href="${address}"]`)?.focus({ preventScroll: true });
  } else byId(isStacked.matches && from.closest("#filters") ? "reviews" : "explore").scrollIntoView();
}

document.addEventListener("click", (event) => {
  const target = event.target.closest("a[href^='#']");
  if (!target || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const address = target.getAttribute("href");
  // The links to sections must leave the selection in the address.
  if (byId(address.slice(1))) byId(address.slice(1)).scrollIntoView();
  else go(address, target);
  if (target.dataset.then) byId(target.dataset.then).scrollIntoView();
});

filters.addEventListener("input", ({ target }) => {
  const value = target.value.trim() && (target.name === "search" ? target.value : Number(target.value));
  const next = changed(selection, { [target.name]: value === "" ? undefined : value });
  // Back undoes a search whole, not letter by letter.
  go(addressOf(next), target, { replace: target.name === "search" && "search" in selection });
});
filters.addEventListener("submit", (event) => event.preventDefault());
addEventListener("popstate", show);

for (const filter of filters.querySelectorAll("select")) {
  const options = labels[filter.name].map((_, code) => new Option(nameOf(filter.name, code), code));
  for (const option of filter.name === "period" ? options.reverse() : options) filter.append(option);
  filter.hidden = options.length < 2;
}
for (const holder of all(".spark")) holder.append(spark(selectionAt(holder.closest("a").hash)));
show();
if (Object.keys(selection).length) byId("explore").scrollIntoView();
document.body.classList.add("drawn");
