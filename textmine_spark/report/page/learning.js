// Classifiers, word vectors and search.

const MOST_CLASSES = 40;
const METRIC_NAMES = { accuracy: "accuracy", macro_f1: "macro F1", auc: "Hand-Till AUC", baseline: "baseline accuracy" };

function drawClassifier(grid, { views: { metrics, classes, confusion, terms } }) {
  if (metrics) {
    figure(grid, "Scores against the baseline", { note: "The baseline always names the commonest label." }, (width) => {
      const rows = ["accuracy", "baseline", "macro_f1", "auc"].map((name) => metrics.find((row) => row.metric === name));
      const chart = bars(rows, width, { name: (row) => METRIC_NAMES[row.metric], value: (row) => row.value, axis: "", paint: (row) => (row.metric === "baseline" ? FAINT : BLUE) });
      Object.assign(chart.traces[0], { text: rows.map((row) => number(row.value)), textposition: "auto", insidetextanchor: "start" });
      if (rows[0].std_error != null) chart.traces[0].error_x = { array: pluck(rows, "std_error"), color: INK };
      Object.assign(chart.layout, { height: 220 }).xaxis.range = [0, 1];
      return chart;
    });
  }
  if (terms) {
    const ofLabel = grouped(terms, "label");
    const label = chooser("Label", selfNamed(ofLabel.keys()), () => redraw());
    const redraw = figure(grid, "Telling terms", { controls: [label] }, (width) =>
      bars(ofLabel.get(label.value).slice(0, 12), width, { name: byTerm, value: (row) => row.weight, axis: "weight" }));
  }
  if (confusion) drawConfusion(grid, classes, confusion);
  if (classes) tableCard(grid, "Each label", { wide: true }, classes.map(({ index, ...row }) => row));
}

function drawConfusion(grid, classes, confusion) {
  const largest = new Set(descending(classes, (row) => row.tested).slice(0, MOST_CLASSES));
  const shown = classes.filter((row) => largest.has(row));
  const labels = pluck(shown, "label");
  const counts = new Map(confusion.map((row) => [JSON.stringify([row.label, row.predicted]), row.n]));
  const count = (x, y) => counts.get(JSON.stringify([labels[y], labels[x]])) ?? 0;
  const note = `Rows are true labels, and columns predicted ones. Shading is the share of the row. Up to ${MOST_CLASSES} labels are here.`;
  figure(grid, "Confusion matrix", { note, wide: true, leastWidth: 260 + 24 * labels.length }, (width) =>
    heatmap(confusion, width, {
      across: labels,
      down: labels,
      cell: (x, y) => count(x, y) / (shown[y].tested || 1),
      showsNumbers: (x, y) => (count(x, y) ? number(count(x, y)) : ""),
      hover: (x, y) => `${number(count(x, y))} of ${labels[y]} as ${labels[x]}`,
      scale: { zmin: 0, zmax: 1, colorscale: [[0, "#f7f9fb"], [0.15, "#c6dcec"], [1, BLUE]] },
    }));
}

function drawVectors(grid, { views: { map, neighbours } }) {
  const ofTerm = grouped(neighbours ?? [], "term");
  let term = map?.find((row) => ofTerm.has(row.term))?.term ?? neighbours?.[0].term;
  const choose = (own) => ofTerm.has(own) && ((term = own), redraws.forEach((redraw) => redraw()));
  const redraws = [];
  if (map) {
    redraws.push(figure(grid, "Map of terms", { note: "Frequent terms. Only nearness means anything. Click one.", wide: true }, (width) => {
      const near = new Set([term, ...pluck(ofTerm.get(term) ?? [], "neighbour")]);
      const rows = descending(map, (row) => near.has(row.term) + (row.term === term));
      const color = rows.map((row) => (row.term === term ? RED : near.has(row.term) ? BLUE : QUIET));
      const text = uncovered(rows, (row) => shortened(row.term, 20), width, 560);
      const marker = { color: FAINT, size: text.map((own) => (own ? 0 : 4)) };
      return { rows, traces: [points(rows, byTerm, { mode: "markers+text", text, textfont: { color }, marker, customdata: pluck(rows, "term") })], layout: plane(560), onClick: choose };
    }));
  }
  if (neighbours) {
    redraws.push(figure(grid, "Neighbours", { controls: [finder("Term", ofTerm, choose)] }, (width) => ({
      ...bars(ofTerm.get(term).slice(0, 30), width, { name: (row) => row.neighbour, value: (row) => row.similarity, axis: "cosine", onClick: (row) => choose(row.neighbour) }),
      title: `Neighbours of “${shortened(term, 40)}”`,
    })));
  }
}

function drawHits(grid, { views: { hits } }) {
  if (!hits) return;
  const [ofQuery, list] = [grouped(hits, "query"), element("div", { className: "scroll", tabIndex: 0 })];
  const show = (query) => {
    made.querySelector("h3").textContent = `Hits for “${shortened(query, 80)}”`;
    list.replaceChildren(...ofQuery.get(query).map((row) => quotation(`${row.rank}. ${shortened(row.id, 80)} · score ${number(row.score)}`, row.text)));
  };
  const made = card(grid, "Hits", { wide: true, rows: hits }, controls(chooser("Query", selfNamed(ofQuery.keys()), show)), list);
  show(hits[0].query);
}

function drawDrift(grid, { views: { drift } }) {
  if (!drift) return;
  const measures = { unknown_share: "Unknown words", perplexity: "Perplexity", shift: "Shift in the topics' shares" };
  const ticks = [...drift.keys()].filter((place) => place % Math.ceil(drift.length / 4) === 0);
  for (const [y, title] of Object.entries(measures).filter(([name]) => drift.some((row) => row[name] != null))) {
    figure(grid, title, {}, () => {
      const chart = lines(drift.map((row, place) => ({ ...row, place })), { x: "place", y, xAxis: "partition", yAxis: spaced(y), format: y !== "perplexity" && "%" });
      Object.assign(chart.layout.xaxis, { tickvals: ticks, ticktext: ticks.map((place) => plain(shortened(drift[place].partition, 20))) });
      return { ...chart, rows: drift };
    });
  }
}
