// The analyses of a topic model.

const MOST_TOPIC_ROWS = 30;
const MOST_LEAVES = 50;

function drawDescription(grid, { settings, views: { terms } }, topics) {
  if (!terms) return;
  const box = element("div");
  card(grid, "Top terms by four measures", { wide: true, rows: terms }, controls(topics.picker()), box);
  const show = () => {
    const ranked = (measure) => descending(topics.ofChosen(terms), (row) => -row[`${measure}_rank`]).slice(0, Math.min(settings.top_terms, 10));
    box.replaceChildren(table(["probability", "relevance", "frex", "lift"].map((measure) => ({ measure, terms: pluck(ranked(measure), "term").join(", ") }))));
  };
  show();
  topics.follow(show);
}

function drawJudgement(grid, { views }, topics) {
  if (!views.topics) return;
  figure(grid, "Coherence and exclusivity", { note: "The best topics are at the top right. Click one." }, (width) => {
    const rows = views.topics.map(({ topic, coherence, exclusivity }) => ({ topic, x: coherence, y: exclusivity }));
    const text = uncovered(rows, (row) => String(row.topic), width, 280);
    const marker = { size: 10, color: rows.map((row) => colour(row.topic)) };
    const trace = points(rows, (row) => topics.name(row.topic), { mode: "markers+text", text, textposition: "top center", marker, customdata: pluck(rows, "topic") });
    const layout = { xaxis: { title: axisTitle("coherence") }, yaxis: { title: axisTitle("exclusivity") } };
    return { rows: views.topics, traces: [trace], layout, onClick: (topic) => topics.reveal(topic) };
  });
  tableCard(grid, "The whole model", {}, views.overall);
  tableCard(grid, "Diagnostics", { wide: true }, views.topics.map(({ topic_label, ...row }) => row), { topic: topics.link });
}

function intervals(rows, middle) {
  return { type: "data", symmetric: false, array: rows.map((row) => row.upper - row[middle]), arrayminus: rows.map((row) => row[middle] - row.lower), width: 0, thickness: 1.5 };
}

function drawEffects(grid, { views: { coefficients, predictions } }, topics) {
  if (!coefficients) return;
  const names = [...new Set(pluck(coefficients, "covariate"))].sort((a, b) => (a === "Intercept") - (b === "Intercept"));
  const covariate = chooser("Coefficient", selfNamed(names), () => redraw());
  const note = `A filled dot has a q-value below 0.05. Up to ${MOST_TOPIC_ROWS} topics with the clearest effects are here.`;
  const redraw = figure(grid, "Effects, with intervals", { note, controls: [covariate] }, (width) => {
    const clearest = descending(coefficients.filter((row) => row.covariate === covariate.value), (row) => Math.abs(row.t));
    const rows = descending(clearest.slice(0, MOST_TOPIC_ROWS), (row) => row.estimate);
    const marker = { size: 10, color: rows.map((row) => colour(row.topic)), symbol: rows.map((row) => (row.q_value < 0.05 ? "circle" : "circle-open")) };
    const hovertext = rows.map((row) => `${number(row.estimate)} (${number(row.lower)} to ${number(row.upper)})`);
    const trace = { x: pluck(rows, "estimate"), y: [...rows.keys()], mode: "markers", marker, error_x: { ...intervals(rows, "estimate"), color: QUIET }, hovertext, hoverinfo: "text", customdata: pluck(rows, "topic") };
    const yaxis = namedRows(rows.map((row) => topics.name(row.topic)), width);
    return { rows, traces: [trace], layout: { height: 80 + 22 * Math.max(rows.length, 6), xaxis: { title: axisTitle("change in share"), rangemode: "tozero" }, yaxis }, onClick: topics.choose };
  });
  if (predictions?.[0].covariate) drawPredictions(grid, predictions, topics);
}

function drawPredictions(grid, predictions, topics) {
  const term = chooser("By", selfNamed(new Set(pluck(predictions, "covariate"))), () => redraw());
  const own = Object.keys(predictions[0]);
  const columns = own.slice(own.indexOf("covariate") + 1, own.indexOf("share"));
  const options = { note: "The other covariates are at their typical values.", controls: [topics.picker(), term] };
  const redraw = figure(grid, "Predicted shares", options, () => {
    const rows = topics.ofChosen(predictions).filter((row) => row.covariate === term.value);
    const levels = (name) => new Set(pluck(rows, name)).size;
    const [x, ...others] = descending(columns.filter((name) => levels(name) > 1), levels);
    const isCurve = levels(x) > 8 && (typeof rows[0][x] === "number" || /^\d{4}-\d\d-\d\d/.test(rows[0][x]));
    const places = [...new Set(pluck(rows, x))];
    const series = [...Map.groupBy(rows, (row) => others.map((name) => `${name} ${row[name]}`).join(", "))];
    const picked = series.filter((_, place) => place % Math.ceil(series.length / 6) === 0);
    const traces = picked.flatMap(([name, some], place) => {
      const color = picked.length > 1 ? colour(place) : colour(topics.chosen);
      const line = { y: pluck(some, "share"), name: plain(shortened(name, 30)), line: { color } };
      if (!isCurve) {
        const shifted = some.map((row) => places.indexOf(row[x]) + 0.1 * (place - (picked.length - 1) / 2));
        return { ...line, x: shifted, mode: "markers", marker: { color, size: 10 }, error_y: { ...intervals(some, "share"), color }, hoverinfo: "y" };
      }
      const band = { x: [...pluck(some, x), ...pluck(some, x).reverse()], y: [...pluck(some, "upper"), ...pluck(some, "lower").reverse()] };
      return [{ ...band, mode: "none", fill: "toself", fillcolor: `${color}30`, hoverinfo: "skip", showlegend: false }, { ...line, x: pluck(some, x), mode: "lines" }];
    });
    const ticks = isCurve ? {} : { tickvals: [...places.keys()], ticktext: places.map((name) => plain(shortened(name, 20))), range: [-0.5, places.length - 0.5] };
    const layout = { showlegend: picked.length > 1, xaxis: { title: axisTitle(shortened(x ?? "", 60)), zeroline: false, ...ticks }, yaxis: { tickformat: ".1~%", title: axisTitle("share") } };
    return topics.titled("Predicted share of topic", { rows, traces, layout });
  });
  topics.follow(redraw);
}

function drawWording(grid, { settings, views: { terms } }, topics) {
  if (!terms) return;
  grid.append(controls(topics.picker(), element("span", { className: "note" }, groupsNote(terms))));
  for (const [group, own] of [...grouped(terms, "group")].sort(([a], [b]) => naturally(a, b))) {
    topics.follow(figure(grid, `Wording where ${shortened(settings.by.join("/"), 30)} is ${shortened(group, 60)}`, {}, (width) =>
      bars(topics.ofChosen(own), width, { name: byTerm, value: (row) => row.z, axis: "weighted log-odds (z)", paint: () => colour(topics.chosen) })));
  }
}

function drawComparison(grid, { views }, topics) {
  if (views.shares) drawShareMap(grid, views, topics);
  if (views.merges) drawDendrogram(grid, views);
  if (views.trends) drawTrend(grid, views.trends, topics, [topics.picker()]);
  if (views.prototypes) {
    figure(grid, "Distance to the prototypes", { note: "The prototypes themselves are orange." }, (width) =>
      bars(views.prototypes, width, { name: (row) => row.group, value: (row) => row.distance, axis: "distance", paint: (row) => colour(+row.is_prototype) }));
  }
  if (views.correlations) {
    tableCard(grid, "Topics that go together", {}, descending(views.correlations, (row) => row.correlation), { topic_a: topics.link, topic_b: topics.link });
  }
}

function drawShareMap(grid, { shares, clusters }, topics) {
  const ofTopic = grouped(shares, "topic");
  const shown = descending([...ofTopic.keys()], (topic) => Math.max(...pluck(ofTopic.get(topic), "difference"))).slice(0, MOST_TOPIC_ROWS);
  const inTree = new Map(clusters?.map((row, place) => [row.group, place]));
  const groups = [...new Set(pluck(shares, "group"))].sort((a, b) => inTree.get(a) - inTree.get(b) || naturally(a, b));
  const cells = shown.map((topic) => grouped(ofTopic.get(topic), "group"));
  const at = (x, y) => cells[y].get(groups[x])[0];
  const note = `Blue is above the mean of the groups, and red below. Up to ${MOST_TOPIC_ROWS} topics that stand out most in a group are here.${groupsNote(shares)}`;
  figure(grid, "Topics by group", { note, wide: true, leastWidth: 380 + 14 * groups.length }, (width) =>
    heatmap(shown.flatMap((topic) => ofTopic.get(topic)), width, {
      across: groups,
      down: shown.map(topics.name),
      cell: (x, y) => at(x, y).difference,
      hover: (x, y) => `${percent(at(x, y).share)} · ${groups[x]}`,
      scale: { zmid: 0, colorscale: [[0, RED], [0.5, "#f7f7f7"], [1, BLUE]] },
    }));
}

function drawDendrogram(grid, { clusters, merges }) {
  const leaves = new Map(clusters.map((row) => [row.node, row]));
  const all = new Map(merges.map((row) => [row.node, row]));
  const forks = new Map(merges.slice(1 - MOST_LEAVES).map((row) => [row.node, row]));
  const firstLeaf = (node) => leaves.get(node) ?? firstLeaf(all.get(node).left);
  figure(grid, "Dendrogram", { note: "Groups that join further left have more alike topics. Colours are clusters." }, (width) => {
    const [ends, x, y] = [[], [], []];
    const place = (node) => {
      const fork = forks.get(node);
      if (!fork) return [0, ends.push(node) - 1];
      const [[leftX, leftY], [rightX, rightY]] = [place(fork.left), place(fork.right)];
      x.push(leftX, fork.distance, fork.distance, rightX, null);
      y.push(leftY, leftY, rightY, rightY, null);
      return [fork.distance, (leftY + rightY) / 2];
    };
    place(merges.at(-1).node);
    const names = ends.map((node) => (leaves.has(node) ? "" : `(${all.get(node).groups}) `) + firstLeaf(node).group);
    const marker = { size: 9, color: ends.map((node) => colour(firstLeaf(node).cluster)) };
    const traces = [
      { x, y, mode: "lines", line: { color: QUIET, width: 1.2 }, hoverinfo: "skip" },
      points(names.map((name, y) => ({ name, x: 0, y })), (row) => row.name, { marker }),
    ];
    const layout = { height: 70 + 19 * Math.max(ends.length, 6), xaxis: { title: axisTitle("distance"), zeroline: false }, yaxis: namedRows(names, width) };
    return { rows: merges, traces, layout };
  });
}
