// What each card shows of a selection, by the name in its `data-view`. A card with nothing to show is hidden.
// A chart leaves out the selection's value for its own field, so that the other values can be compared.

const POINTS = 8;
const WORDS = 10;
const POINTS_UNDER_A_TOPIC = { negative: 3, positive: 2 };
// Tiles' colours run this far to each side of the usual share.
const WIDEST_GAP = 0.25;

const calendar = data.periods.map((_, period) => ({ period }));
const codesOf = (found) => found.map((each) => each.codes);
const pointsOf = (base, side) => largestFirst(parts(base, "point").filter((each) => sideOf(each.selection) === side));

/** Changes were sought among all reviews, so they are not marked on a narrower selection. */
function changesAt(selection) {
  if (!hasOnly(selection, "topic", "point", "sentiment", "period", "group")) return [];
  const key = ["topic", "point", "period", "group"].map((field) => selection[field]);
  return data.marks[key] ?? [];
}

/** Tiles coloured against the same selection less some `fields`, or by size where there is no positive share. */
function heatMap(base, fields, rows, across, selection) {
  const figures = rows.slice(0, MOST_TILES / across.length).flatMap((row) => across.map((codes) => figureOf(part(base, { ...row, ...codes }))));
  const solid = figures.filter(({ weight }) => weight >= THIN);
  const most = largest(solid.map(({ value }) => value));
  function paint(found) {
    const { value, weight, interval } = figureOf(found);
    const [mark] = changesAt(found.selection);
    const said = { text: percent(value), sign: mark && element("b", mark.side, mark.sign), remark: mark?.text };
    if (weight < THIN) return said;
    if (!isByShare(base)) return { ...said, colour: `var(--${sideOf(base) || "blue"})`, strength: 0.5 * Math.min(value / most, 1) };
    const usual = figureOf(part(base, without(found.codes, ...fields)));
    // A gap fades with the evidence behind it, or the eye would go to the smallest tallies.
    const gap = ((value - usual.value) * weight) / (weight + THIN);
    const isBold = interval && usual.interval && (interval[0] > usual.interval[1] || interval[1] < usual.interval[0]);
    return { ...said, isBold, colour: gap < 0 ? "var(--worse)" : "var(--better)", strength: Math.min(Math.abs(gap) / WIDEST_GAP, 1) };
  }
  // Over time, a thin tile shows no figure.
  return (across === calendar ? solid : rows).length > 0 && grid(base, rows, across, paint, selection);
}

/** The chosen group, then the least liked or the most complained of. Few reviews pull a group to the middle. */
function worstFirst(base, { group }) {
  const usual = figureOf(part(base)).value;
  function trouble(found) {
    const { value, weight } = figureOf(found);
    return (((value - usual) * weight) / (weight + THIN)) * (isByShare(base) ? -1 : 1);
  }
  const groups = largestFirst(parts(base, "group")).map((found) => ({ ...found, trouble: trouble(found) }));
  groups.sort((one, other) => other.trouble - one.trouble);
  const place = groups.findIndex((found) => found.codes.group === group);
  return place < ROWS ? groups : [...groups.splice(place, 1), ...groups];
}

function pointsUnder(base, topic) {
  const chips = Object.entries(POINTS_UNDER_A_TOPIC).flatMap(([side, most]) => {
    const own = remembered(["points", base, side], () => pointsOf(base, side)).filter((each) => each.selection.topic === topic && each.originals > 1);
    return own.slice(0, most).map((each) => link(each, `chip ${side}`, element("span", "", nameOf("point", each.codes.point)), tallied(each)));
  });
  return chips.length > 0 && element("p", "points", ...chips);
}

/** A list of bars, each with its name over it. */
function barList(found, field, selection, remark = () => "") {
  const most = largest(found.map((each) => each.reviews));
  function line(each) {
    const name = element("span", "", nameOf(field, each.codes[field]), remark(each));
    return element("li", "", link(each, each.codes[field] === selection[field] ? "chosen" : "", name, tallied(each), bar(each.reviews / most)));
  }
  const list = element("ol", "bar-list");
  const place = found.findIndex((each) => each.codes[field] === selection[field]);
  return found.length > 0 && element("div", "", list, paged(list, found, line, Math.max(POINTS, place + 1)));
}

/** A chart for each sentiment that has one, side by side. */
function sideBySide(sides, title, chartOf) {
  const charts = sides.map((side) => [side, chartOf(side)]).filter(([, chart]) => chart);
  return charts.length > 0 && element("div", "halves", ...charts.map(([side, chart]) => element("div", side, element("h4", "", phrases[title + side]), chart)));
}

function wordChart(base, selection) {
  // A word of one text, however often that was pasted, is not common.
  const commonest = (field) => largestFirst(parts(without(base, field), field).filter((each) => each.originals > 1 || each.codes[field] === selection[field]));
  const [aspects, words] = [commonest("aspect"), commonest("word")];
  if (!aspects.length || !words.length) return barList(words, "word", selection) || barList(aspects, "aspect", selection);
  const free = without(base, "aspect", "word");
  const strength = (aspect, word) => part(free, { ...aspect.codes, ...word.codes }).reviews;
  return network(aspects.slice(0, WORDS), words.slice(0, WORDS), strength, selection);
}

function emotionGrid(base, rows, across, selection) {
  function paint(found) {
    const whole = part(base, without(found.codes, "emotion")).reviews;
    const share = found.reviews / whole;
    const said = { text: percent(share), remark: phrase("of_these", { share: percent(share), reviews: counted(whole, "review") }) };
    return whole < THIN ? said : { ...said, colour: data.emotionColours[found.codes.emotion], strength: 0.75 * Math.sqrt(share) };
  }
  return grid(base, rows, across, paint, selection);
}

const everyEmotion = labels.emotion.map((_, emotion) => ({ emotion }));

const VIEWS = {
  topics(selection) {
    if ("topic" in selection || !part(selection).reviews) return false;
    return ranking(selection, parts(selection, "topic"), { below: (row) => pointsUnder(selection, row.codes.topic) });
  },

  points(selection) {
    const base = without(selection, "point");
    const trendOf = (each) => data.points[each.codes.point].trend;
    const remark = (each) => hasOnly(base, "topic", "sentiment") && trendOf(each) && trendOf(each).side !== "neutral" && element("small", `trend-word ${trendOf(each).side}`, trendOf(each).text);
    // With nothing chosen, the first screen and the topics say this already.
    return !hasOnly(base) && sideBySide(["negative", "positive"], "points_", (side) => barList(pointsOf(base, side), "point", selection, remark));
  },

  trend(selection) {
    const base = without(selection, "period");
    const heading = element("p", "note", phrases[isByShare(base) ? "trend_by_share" : figureOf(part(base)).text ? "trend_by_rate" : "trend_by_count"]);
    return part(base).reviews && element("div", "", heading, trend(base, selection, (period) => changesAt(changed(base, { period }))));
  },

  topicsOverTime(selection) {
    const base = without(selection, "period");
    return !("topic" in base) && heatMap(base, ["period"], codesOf(parts(base, "topic")), calendar, selection);
  },

  groups(selection) {
    const base = without(selection, "group");
    const groups = worstFirst(base, selection);
    if ("topic" in base) return groups.length && ranking(base, groups, { isChosen: (group) => group === selection.group });
    const together = hasSentiment || !hasOnly(base, "period", "until") ? [{}] : [];
    return heatMap(base, ["group"], codesOf(groups), [...together, ...codesOf(parts(base, "topic"))], selection);
  },

  groupsOverTime(selection) {
    const base = without(selection, "group", "period");
    const hasFigure = figureOf(part(base)).text;
    return hasFigure && heatMap(base, ["group", "period"], codesOf(worstFirst(base, selection)), calendar, selection);
  },

  words(selection) {
    const bases = Object.fromEntries(sidesOf(selection).map((side) => changed(selection, side)).map((base) => [sideOf(base), base]));
    return sideBySide(Object.keys(bases), "words_", (side) => wordChart(bases[side], selection));
  },

  emotions(selection) {
    const base = without(selection, "emotion");
    return part(base).reviews && emotionGrid(base, [{}, ...("topic" in base ? [] : codesOf(parts(base, "topic")))], everyEmotion, selection);
  },

  emotionsOverTime(selection) {
    const base = without(selection, "emotion", "period");
    return part(base).reviews && emotionGrid(base, everyEmotion, calendar, selection);
  },
};
