// Works or documents, by their topics.

function drawMixtures(grid, { documents, mixtures, groups, summary }, topics) {
  const kind = documents[0].is_work ? "Work" : "Document";
  const ofName = grouped(mixtures, "name");
  const mixture = (name) => descending(ofName.get(name) ?? [], (row) => row.share);
  const columns = grouped(groups ?? [], "column");
  const colouring = chooser("Colour by", [...selfNamed(columns.keys()), [null, "leading topic"]], () => redrawMap());
  const chosen = chooser(kind, selfNamed(pluck(documents, "name").sort(naturally)), () => refresh());

  const note = `Up to about 500, along the two directions in which their shares differ most${groups ? "" : ", in the colour of their leading topic"}. Click one.`;
  const redrawMap = figure(grid, `${kind}s placed by their topics`, { note, controls: [colouring] }, (width) => {
    const groupOf = new Map(columns.get(colouring.value)?.map((row) => [row.name, row.group]));
    const rows = documents.map(({ name, x, y }) => ({ name, x, y, group: groupOf.get(name), topic: mixture(name)[0]?.topic }));
    const captions = new Map(uncovered(rows, (row) => (rows.length < 50 ? shortened(row.name, 18) : ""), width, 400).map((text, place) => [rows[place], text]));
    const traces = [...grouped(rows, "group")].sort(([a], [b]) => naturally(a, b)).map(([group, own], place) =>
      points(own, (row) => row.name, {
        name: plain(shortened(group ?? "", 30)),
        customdata: pluck(own, "name"),
        mode: "markers+text",
        text: own.map((row) => captions.get(row)),
        textposition: "top center",
        marker: {
          color: groupOf.size ? colour(place) : own.map((row) => colour(row.topic ?? 0)),
          symbol: ["circle", "square", "diamond"][place % 3],
          size: own.map((row) => (row.name === chosen.value ? 16 : rows.length < 50 ? 11 : 7)),
          opacity: 0.8,
          line: { color: INK, width: own.map((row) => (row.name === chosen.value ? 2 : 0)) },
        },
      }));
    return { rows, traces, layout: { ...plane(480), margin: { l: 48, r: 48, t: 24, b: 16 }, showlegend: groupOf.size > 0 }, onClick: (name) => ((chosen.value = name), refresh()) };
  });

  const uses = element("div");
  const redrawMix = figure(grid, `One ${kind.toLowerCase()}'s topics`, { controls: [chosen] }, (width) => {
    const rows = mixture(chosen.value).map(({ topic, share }) => ({ topic, share }));
    const onClick = (row) => topics.reveal(row.topic);
    return bars(rows, width, { name: (row) => topics.name(row.topic), value: (row) => row.share, axis: "share", format: "%", paint: (row) => colour(row.topic), onClick });
  });
  grid.lastChild.append(uses);

  function showUses() {
    const counted = (row) => row.uses.flatMap((count, place) => (count && summary[row.topic].top_terms[place] ? `${summary[row.topic].top_terms[place]}\u00a0×${number(count)}` : []));
    const rows = mixture(chosen.value).map((row) => ({ topic: row.topic, uses_of_its_top_words: counted(row).join(", ") || "none" }));
    uses.replaceChildren(table(rows, { topic: topics.link }));
  }

  const refresh = () => (redrawMap(), redrawMix(), showUses());
  showUses();
}
