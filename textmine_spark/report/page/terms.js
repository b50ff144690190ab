// Counts, weights and pairs.

const byTerm = (row) => row.term;

function drawFrequent(grid, { frequent }) {
  if (!frequent) return;
  figure(grid, "Most frequent terms", {}, (width) => bars(frequent.slice(0, 20), width, { name: byTerm, value: (row) => row.n, axis: "count" }));
  figure(grid, "Cloud of frequent terms", { note: "Larger is more frequent." }, (width) =>
    cloud(frequent, width, { weight: (row) => row.n, paint: () => BLUE, height: 440 }));
}

function drawGroupTerms(grid, { by_group }, measure, axis) {
  if (!by_group) return;
  const groups = grouped(by_group, "group");
  const group = chooser("Group", selfNamed([...groups.keys()].sort(naturally)), () => redraws.forEach((redraw) => redraw()));
  grid.append(controls(group, element("span", { className: "note" }, groupsNote(by_group))));
  const [value, paint] = [(row) => row[measure], () => COLOURS[2]];
  const titled = (title, chart) => ({ ...chart, title: `${title} ${shortened(group.value, 60)}` });
  const redraws = [
    figure(grid, "Leading terms", {}, (width) => titled("Leading terms of", bars(groups.get(group.value).slice(0, 20), width, { name: byTerm, value, axis, paint }))),
    figure(grid, "Cloud", {}, (width) => titled("Cloud of", cloud(groups.get(group.value), width, { weight: value, paint, height: 440 }))),
  ];
}

function drawCounts(grid, { views }) {
  drawFrequent(grid, views);
  drawGroupTerms(grid, views, "n", "count");
  if (!views.traced) return;
  figure(grid, "Chosen terms", { wide: true }, () => {
    const series = views.traced.map((row) => ({ ...row, group: row.term }));
    const chart = lines(series, { x: "position", y: "share", xAxis: "", yAxis: "share of the tokens", format: "%" });
    const names = [...new Map(views.traced.map((row) => [row.position, row.group]))];
    const ticks = names.filter((_, place) => place % Math.ceil(names.length / 12) === 0);
    Object.assign(chart.layout.xaxis, { tickvals: pluck(ticks, 0), ticktext: ticks.map(([, name]) => plain(shortened(name, 20))) });
    chart.layout.yaxis.tickformat = ".3~%";
    return { ...chart, rows: views.traced };
  });
}

function drawWeights(grid, { views }) {
  drawGroupTerms(grid, views, "tf_idf", "tf-idf");
  drawFrequent(grid, views);
}

function drawPairs(grid, { views: { links, nodes } }) {
  if (!links) return;
  const places = new Map(nodes.map((node) => [node.term, node]));
  figure(grid, "Network of pairs", { note: "Of the commonest pairs, those with the highest phi.", wide: true, leastWidth: 700 }, (width) => {
    const strongest = Math.max(...pluck(links, "phi"));
    const edges = links.map(({ term_a, term_b, phi }) => {
      const ends = [places.get(term_a), places.get(term_b)];
      return { x: pluck(ends, "x"), y: pluck(ends, "y"), mode: "lines", hoverinfo: "skip", line: { color: "#a9c4d9", width: 0.5 + (4 * phi) / strongest } };
    });
    const text = uncovered(nodes, (node) => shortened(node.term, 20), width, 600);
    const terms = points(nodes, byTerm, { mode: "markers+text", text, textposition: "top center", marker: { color: BLUE, size: 7 } });
    return { rows: links, traces: [...edges, terms], layout: plane(600) };
  });
}

function drawListed(grid, { views: { listed } }) {
  if (listed) tableCard(grid, "The first of the list", { wide: true }, listed);
}
