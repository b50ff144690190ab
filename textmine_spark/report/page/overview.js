// The corpus, and what became of it.

const REASONS = {
  no_text: "the text is empty",
  no_tokens: "only stop words, numbers or signs",
  no_known_terms: "no term that the model knows",
  no_shares: "no valid shares",
  missing_covariate: "a covariate is missing",
};

function drawOverview(grid, steps) {
  const counted = steps.filter((step) => step.documents);
  const readers = steps.filter((step) => step.views.lengths);
  const seconds = steps.reduce((sum, step) => sum + step.seconds, 0);
  const totals = [["steps", number(steps.length)], ["seconds", number(seconds)]];
  if (counted.length) totals.unshift(["documents", number((readers[0] ?? counted[0]).documents.read)]);
  grid.append(element("div", { className: "card wide" }, facts(totals)));
  if (readers.length) drawLengths(grid, readers);
  figure(grid, "Time per step", {}, (width) => {
    const rows = steps.map(({ name, seconds }) => ({ step: name, seconds }));
    return bars(rows, width, { name: (row) => row.step, value: (row) => row.seconds, axis: "seconds", paint: () => QUIET });
  });
  const why = (left) => Object.entries(left).map(([status, count]) => `${number(count)}: ${REASONS[status] ?? status}`);
  const accounts = counted.map(({ name, before, documents: { read, ok, left_out } }) => ({ step: name, read, used: ok, left_out: [...before, ...why(left_out)].join("; ") || "none" }));
  if (accounts.length) tableCard(grid, "What was left out, and why", { wide: true }, accounts);
  drawSample(grid, steps.filter((step) => step.views.sample));
}

function drawLengths(grid, readers) {
  const step = chooser("As read for", readers.map((own) => [own, own.name]), () => redraw());
  const redraw = figure(grid, "Document lengths", { note: "The bins widen towards the right.", controls: [step] }, () => {
    const rows = step.value.views.lengths;
    const hovertext = rows.map((row) => `${number(row.from)} to ${number(row.to)}: ${number(row.documents)}`);
    const ticks = [...rows.keys()].filter((place) => place % Math.ceil(rows.length / 7) === 0);
    const xaxis = { zeroline: false, title: axisTitle(rows[0].unit), tickvals: ticks.map((place) => place - 0.5), ticktext: ticks.map((place) => number(rows[place].from)) };
    const trace = { type: "bar", y: pluck(rows, "documents"), hovertext, hoverinfo: "text", marker: { color: BLUE } };
    return { rows, traces: [trace], layout: { height: 220, bargap: 0.08, xaxis, yaxis: { title: axisTitle("documents") } } };
  });
}

function drawSample(grid, readers) {
  const choices = readers.flatMap((step) => step.views.sample.map((row, place) => [row, `${place + 1}, for ${step.name}`]));
  if (!choices.length) return;
  const stages = element("div", { className: "stages" });
  const show = ({ raw, cleaned, tokens }) => {
    const chips = tokens?.slice(0, 120).map((token) => element("span", { className: "token" }, token));
    stages.replaceChildren(quotation("Raw", raw), quotation("Cleaned", cleaned), chips ? quotation("Tokens", chips) : "");
  };
  const options = { note: "The opening of one of the first documents.", wide: true };
  card(grid, "From text to tokens", options, controls(chooser("Sample", choices, show)), stages);
  show(choices[0][0]);
}
