// What each card shows of a selection, by the name in its `data-view`. A card with nothing to show is hidden.
// A chart leaves out the selection's value for its own field, so that the other values can be compared.

const WORDS = 10;
const POINTS_UNDER_A_TOPIC = { negative: 3, positive: 2 };
// Tiles' colours run this far to each side of the usual share.
const WIDEST_GAP = 0.25;

const calendar = data.periods.map((_, period) => ({ period }));
// What one text says is not common, however often that was pasted.
const isCommon = (found) => found.originals > 1;
const codesOf = (found) => found.map((each) => each.codes);
const pointsOf = (base, side) => largestFirst(parts(base, "point").filter((each) => sideOf(each.selection) === side));

/** Changes were sought among all reviews, so they are not marked on a narrower selection. */
function changesAt(selection) {
  if (!hasOnly(selection, "topic", "point", "sentiment", "period", "group")) return [];
  const key = ["topic", "point", "period", "group"].map((field) => selection[field]);
  return data.marks[key] ?? [];
}

/** A figure's gap fades with the evidence behind it, or the eye would go to the smallest tallies. */
const gapOf = ({ value, weight }, usual) => ((value - usual.value) * weight) / (weight + THIN);

/** Tiles coloured against the same selection less some `fields`, or by size where there is no positive share. */
function heatMap(base, fields, rows, across, selection) {
  const figures = rows
    .slice(0, MOST_TILES / across.length)
    .flatMap((row) => across.map((codes) => figureOf(part(base, { ...row, ...codes }))));
  const solid = figures.filter(({ weight }) => weight >= THIN);
  const most = largest(solid.map(({ value }) => value));
  function paint(found) {
    const { value, weight, interval } = figureOf(found);
    const [mark] = changesAt(found.selection);
    const said = { text: percent(value), sign: mark && element("b", mark.side, mark.sign), remark: mark?.text };
    if (weight < THIN) return said;
    if (!isByShare(base))
      return { ...said, colour: `var(--${sideOf(base) || "blue"})`, strength: 0.5 * Math.min(value / most, 1) };
    const usual = figureOf(part(base, without(found.codes, ...fields)));
    const gap = gapOf({ value, weight }, usual);
    const isBold = interval && usual.interval && (interval[0] > usual.interval[1] || interval[1] < usual.interval[0]);
    return {
      ...said,
      isBold,
      colour: gap < 0 ? "var(--worse)" : "var(--better)",
      strength: Math.min(Math.abs(gap) / WIDEST_GAP, 1),
    };
  }
  // Over time, a thin tile shows no figure.
  return (across === calendar ? solid : rows).length > 0 && grid(base, rows, across, paint, selection);
}

/** The chosen group, then the least liked or the most complained of. */
function worstFirst(base, { group }) {
  const [usual, sign] = [figureOf(part(base)), isByShare(base) ? -1 : 1];
  const groups = largestFirst(parts(base, "group"));
  for (const found of groups) found.trouble = sign * gapOf(figureOf(found), usual);
  groups.sort((one, other) => other.trouble - one.trouble);
  const place = groups.findIndex((found) => found.codes.group === group);
  return place < ROWS ? groups : [...groups.splice(place, 1), ...groups];
}

function pointsUnder(base, topic) {
  const chips = Object.entries(POINTS_UNDER_A_TOPIC).flatMap(([side, most]) => {
    const points = remembered(["points", base, side], () => pointsOf(base, side).filter(isCommon));
    const own = points.filter((each) => each.selection.topic === topic).slice(0, most);
    return own.map((each) =>
      link(each, `chip ${side}`, element("span", "", nameOf("point", each.codes.point)), tallied(each)),
    );
  });
  return chips.length > 0 && element("p", "points", ...chips);
}

/** A chart for each sentiment that has one, side by side. */
function sideBySide(sides, title, chartOf) {
  const charts = sides.map((side) => [side, chartOf(side)]).filter(([, chart]) => chart);
  const halves = charts.map(([side, chart]) => element("div", side, element("h4", "", phrases[title + side]), chart));
  return halves.length > 0 && element("div", "halves", ...halves);
}

function wordChart(base, selection) {
  function commonest(field) {
    const isShown = (each) => isCommon(each) || each.codes[field] === selection[field];
    return largestFirst(parts(without(base, field), field).filter(isShown));
  }
  const [aspects, words] = [commonest("aspect"), commonest("word")];
  if (!aspects.length) return barList(words, "word", selection);
  if (!words.length) return barList(aspects, "aspect", selection);
  const free = without(base, "aspect", "word");
  const strength = (aspect, word) => part(free, { ...aspect.codes, ...word.codes }).reviews;
  return network(aspects.slice(0, WORDS), words.slice(0, WORDS), strength, selection);
}

function emotionGrid(base, rows, across, selection) {
  function paint(found) {
    const whole = part(base, without(found.codes, "emotion")).reviews;
    const share = found.reviews / whole;
    const remark = phrase("of_these", { share: percent(share), reviews: counted(whole, "review") });
    const colouring = { colour: data.emotionColours[found.codes.emotion], strength: 0.75 * Math.sqrt(share) };
    return { text: percent(share), remark, ...(whole >= THIN && colouring) };
  }
  return part(base).reviews && grid(base, rows, across, paint, selection);
}

const everyEmotion = labels.emotion.map((_, emotion) => ({ emotion }));

const VIEWS = {
  topics(selection) {
    if ("topic" in selection || !part(selection).reviews) return false;
    return ranking(selection, parts(selection, "topic"), { below: (row) => pointsUnder(selection, row.codes.topic) });
  },

  points(selection) {
    const base = without(selection, "point");
    // With nothing chosen, the first screen and the topics say this already.
    if (hasOnly(base)) return false;
    function remark({ codes }) {
      const { text, side = "neutral" } = data.points[codes.point].trend ?? {};
      return side !== "neutral" && hasOnly(base, "topic", "sentiment") && element("small", `trend-word ${side}`, text);
    }
    const listOf = (side) => barList(pointsOf(base, side), "point", selection, remark);
    return sideBySide(["negative", "positive"], "points_", listOf);
  },

  trend(selection) {
    const base = without(selection, "period");
    if (!part(base).reviews) return false;
    const measure = isByShare(base) ? "share" : figureOf(part(base)).text ? "rate" : "count";
    const chart = trend(base, selection, (period) => changesAt(changed(base, { period })));
    return element("div", "", element("p", "note", phrases[`trend_by_${measure}`]), chart);
  },

  topicsOverTime(selection) {
    const base = without(selection, "period");
    return !("topic" in base) && heatMap(base, ["period"], codesOf(parts(base, "topic")), calendar, selection);
  },

  groups(selection) {
    const base = without(selection, "group");
    const groups = worstFirst(base, selection);
    if ("topic" in base)
      return groups.length && ranking(base, groups, { isChosen: (group) => group === selection.group });
    const together = hasSentiment || !hasOnly(base, "period", "until") ? [{}] : [];
    return heatMap(base, ["group"], codesOf(groups), [...together, ...codesOf(parts(base, "topic"))], selection);
  },

  groupsOverTime(selection) {
    const base = without(selection, "group", "period");
    const hasFigure = figureOf(part(base)).text;
    return hasFigure && heatMap(base, ["group", "period"], codesOf(worstFirst(base, selection)), calendar, selection);
  },

  words(selection) {
    const narrowed = sidesOf(selection).map((side) => changed(selection, side));
    const bases = Object.fromEntries(narrowed.map((base) => [sideOf(base), base]));
    return sideBySide(Object.keys(bases), "words_", (side) => wordChart(bases[side], selection));
  },

  emotions(selection) {
    const base = without(selection, "emotion");
    const topics = "topic" in base ? [] : codesOf(parts(base, "topic"));
    return emotionGrid(base, [{}, ...topics], everyEmotion, selection);
  },

  emotionsOverTime: (selection) =>
    emotionGrid(without(selection, "emotion", "period"), everyEmotion, calendar, selection),
};
