// Scores, and the words and passages behind them.

const leaning = (score) => (score > 0 ? BLUE : score < 0 ? RED : "#98a1ad");

function drawSentiment(grid, { views: { distribution, groups, arcs, words, extremes } }) {
  if (distribution) {
    figure(grid, "Distribution of scores", {}, () => {
      const middles = distribution.map((row) => Number(((row.from + row.to) / 2).toFixed(6)));
      const trace = { type: "bar", x: middles, y: pluck(distribution, "documents"), width: 0.92 * (distribution[0].to - distribution[0].from), marker: { color: middles.map(leaning) } };
      return { rows: distribution, traces: [trace], layout: { xaxis: { title: axisTitle("score") }, yaxis: { title: axisTitle("documents") } } };
    });
  }
  if (groups?.some((row) => row.mean_score != null)) {
    figure(grid, "Mean score by group", { note: groupsNote(groups) }, (width) =>
      bars(groups, width, { name: (row) => row.group, value: (row) => row.mean_score, axis: "mean score", paint: (row) => leaning(row.mean_score) }));
  }
  if (arcs) figure(grid, "Arcs", { note: groupsNote(arcs), wide: true }, () => lines(arcs, { ...stepAxis(arcs), y: "mean_score", yAxis: "mean score" }));
  if (words) drawSentimentWords(grid, words);
  for (const [title, sign] of [["Most positive passages", 1], ["Most negative passages", -1]]) {
    const own = extremes?.filter((row) => Math.sign(row.score) === sign) ?? [];
    const quoted = own.map((row) => quotation(`${shortened(row.id, 80)} · score ${row.score}`, row.text));
    if (own.length) card(grid, title, { note: "The opening of each.", rows: own }, element("div", { className: "scroll" }, quoted));
  }
}

function drawSentimentWords(grid, words) {
  const groups = grouped(words, "group");
  const group = chooser("Group", selfNamed([...groups.keys()].sort(naturally)), () => redraws.forEach((redraw) => redraw()));
  const isPolar = (row) => ["positive", "negative"].includes(row.category);
  const kinds = [...new Set(words.map((row) => (isPolar(row) ? "positive and negative" : row.category)))];
  const kind = chooser("Category", selfNamed(kinds), () => redraws.forEach((redraw) => redraw()));
  const source = words[0].first_documents ? `Counted in up to ${number(words[0].first_documents)} documents.` : groupsNote(words);
  grid.append(controls(group, kind));
  const shown = () => groups.get(group.value).filter((row) => (isPolar(row) ? kind.value === "positive and negative" : row.category === kind.value));
  const weight = (row) => Math.abs(row.contribution);
  const side = (row) => (row.category === "negative" ? -1 : isPolar(row) ? 1 : 0);
  const [value, paint] = [(row) => weight(row) * (side(row) || 1), (row) => leaning(side(row) || 1)];
  const redraws = [
    figure(grid, "Words that contribute most", { note: source }, (width) =>
      bars(descending(descending(shown(), weight).slice(0, 20), value), width, { name: byTerm, value, axis: "count × value", paint })),
    figure(grid, "Cloud of words", { note: "Negative on the left, positive on the right." }, (width) => cloud(shown(), width, { weight, side, paint, height: 440 })),
  ];
}
