// Exploring a topic model.

/** One model's topics. Every section that uses the model shares their names, colours and the chosen one. */
class Topics {
  chosen = 0;
  #listeners = [];

  constructor(steps) {
    this.steps = steps;
    this.fit = steps.find((step) => step.views.map && step.views.summary) ?? steps[0];
    this.summary = steps.findLast((step) => step.views.summary)?.views.summary ?? [];
    this.labels = Object.assign({}, ...steps.map((step) => step.topic_model?.labels));
    const numbers = steps.flatMap((step) => Object.values(step.views).flatMap((rows) => ("topic" in rows[0] ? pluck(rows, "topic") : [])));
    this.all = [...new Set(numbers)].sort((a, b) => a - b);
  }

  name = (topic) => `${topic}: ${this.labels[topic] ?? this.summary[topic]?.top_terms.slice(0, 3).join(" ") ?? "topic"}`;
  anchor = (topic) => `#topic-${encodeURIComponent(this.fit.name)}-${topic}`;
  /** The last of a view that a step of this kind made with the model. */
  view = (kind, name) => this.steps.findLast((step) => step.step === kind && step.views[name])?.views[name];
  ofChosen = (rows) => rows.filter((row) => row.topic === this.chosen);
  titled = (title, chart) => ({ ...chart, title: `${title} ${shortened(this.name(this.chosen), 70)}` });
  follow = (...listeners) => this.#listeners.push(...listeners);

  link = (topic) => {
    const link = element("a", { className: "topic", href: this.anchor(topic), style: `--colour: ${colour(topic)}` }, shortened(this.name(topic), 80));
    link.onclick = () => (this.reveal(topic), false);
    return link;
  };

  choose = (topic) => {
    this.chosen = topic;
    // A notebook's frame has no address of its own.
    if (location.protocol !== "about:") history.replaceState(null, "", this.anchor(topic));
    this.#listeners.forEach((listener) => listener(topic));
  };

  reveal(topic) {
    this.choose(topic);
    document.getElementById(`step-${this.fit.name}`).scrollIntoView();
  }

  picker() {
    const picker = chooser("Topic", this.all.map((topic) => [topic, this.name(topic)]), this.choose);
    this.follow((topic) => (picker.value = topic));
    return picker;
  }
}

function drawTopics(grid, { views }, topics) {
  if (!views.map) return;
  if (views.scores) drawChoice(grid, views.scores);
  drawExplorer(grid, views, topics);
  drawChosenTopic(grid, views, topics);
  drawSummary(grid, { views }, topics);
  if (views.mixtures) drawMixtures(grid, views, topics);
  if (views.trace) {
    figure(grid, "Convergence", { note: "The fit should level off before the end.", wide: true }, () =>
      lines(views.trace, { x: "sweep", y: "log_likelihood", xAxis: "sweep", yAxis: "log-likelihood of a token" }));
  }
}

function drawSummary(grid, { views: { summary } }, topics) {
  const rows = summary?.map(({ topic, share, coherence, top_terms }) => ({ topic, share, coherence, top_terms: top_terms.slice(0, 12).join(", ") }));
  if (rows) tableCard(grid, "All topics", { wide: true, note: "Largest first, up to 1,000." }, rows, { topic: topics.link, share: percent });
}

function drawExplorer(grid, { map, summary, terms }, topics) {
  const [ofTopic, ofTerm] = [grouped(terms, "topic"), grouped(terms, "term")];
  let term = null;
  const chooseTerm = (own) => ((term = own), redrawMap(), redrawTerms());
  grid.append(controls(topics.picker(), finder("Term", ofTerm, chooseTerm)));

  const mapNote = "Alike topics lie close, and a circle's area is its share. Click one.";
  const redrawMap = figure(grid, "Map of topics", { note: mapNote }, (width) => {
    const ofItsTopics = new Map(ofTerm.get(term)?.map((row) => [row.topic, row.in_topic / row.in_all_topics]));
    const rows = map.map((row) => ({ ...row, share: term ? (ofItsTopics.get(row.topic) ?? 0) : summary[row.topic].share }));
    const size = rows.map((row) => Math.max(Math.sqrt(row.share) * Math.min(width, 520) * (term ? 0.18 : Math.min(0.2 + 0.03 * Math.sqrt(rows.length), 0.45)), 4));
    const isChosen = rows.map((row) => row.topic === topics.chosen);
    const trace = points(rows, (row) => `${topics.name(row.topic)} · ${percent(row.share)}`, {
      mode: "markers+text",
      customdata: pluck(rows, "topic"),
      text: uncovered(rows, (row) => (size[row.topic] > 11 ? String(row.topic) : ""), width, 500),
      marker: {
        size,
        color: rows.map((row) => colour(row.topic)),
        opacity: isChosen.map((own) => (own ? 0.65 : 0.4)),
        line: { color: isChosen.map((own) => (own ? INK : "white")), width: isChosen.map((own) => (own ? 2.5 : 1)) },
      },
    });
    const title = term ? `The topics of “${shortened(term, 40)}”` : undefined;
    return { rows, title, traces: [trace], layout: plane(520), onClick: topics.choose };
  });

  const slider = element("input", { type: "range", min: 0, max: 1, step: 0.1, value: 0.6, ariaLabel: "Relevance", oninput: () => redrawTerms() });
  const options = {
    note: "Grey is the term's count in all topics. Click a term to see its topics.",
    controls: [element("label", {}, "Specific", slider, "Frequent")],
  };
  const redrawTerms = figure(grid, "Terms", options, (width) => {
    const relevance = (row) => Math.log(row.in_topic) - (1 - slider.value) * Math.log(row.in_all_topics);
    const rows = descending(ofTopic.get(topics.chosen) ?? [], relevance).slice(0, 20);
    const paint = (row) => (row.term === term ? INK : colour(topics.chosen));
    const onClick = (row) => chooseTerm(row.term === term ? null : row.term);
    const chart = bars(rows, width, { name: byTerm, value: (row) => row.in_topic, axis: `count, ranked at λ = ${slider.value}`, paint, onClick });
    chart.traces.unshift(bars(rows, width, { name: byTerm, value: (row) => row.in_all_topics, axis: "", paint: () => FAINT }).traces[0]);
    chart.layout.barmode = "overlay";
    return topics.titled("Terms of topic", chart);
  });

  const redrawCloud = figure(grid, "Cloud", {}, (width) => {
    const rows = descending(ofTopic.get(topics.chosen) ?? [], (row) => row.in_topic).slice(0, 60);
    const chart = cloud(rows, width, { weight: (row) => row.in_topic, paint: () => colour(topics.chosen), height: 400, onClick: (row) => chooseTerm(row.term) });
    return topics.titled("Cloud of topic", chart);
  });
  topics.follow(() => chooseTerm(null), redrawCloud);
}

function drawChosenTopic(grid, { summary, top_documents }, topics) {
  const [judged, shares, trends] = [topics.view("judge", "topics"), topics.view("compare", "shares"), topics.view("compare", "trends")];
  const passages = element("div", { className: "scroll", tabIndex: 0 });
  if (top_documents) card(grid, "Its top documents", { note: "The opening of each, with the topic's words marked.", rows: top_documents.map(({ passages, ...row }) => ({ ...row, text: passages.join("") })) }, passages);
  const quality = element("div", { className: "card wide" });
  grid.append(quality);
  const show = (topic) => {
    passages.style.setProperty("--colour", colour(topic));
    const parts = (row) => row.passages.map((part, place) => (place % 2 ? element("mark", {}, part) : part));
    passages.replaceChildren(...topics.ofChosen(top_documents ?? []).map((row) => quotation(`${shortened(row.id, 80)} · ${percent(row.share)}`, parts(row))));
    const own = { ...summary[topic], ...judged?.[topic] };
    const measures = ["coherence", "exclusivity", "stability"].filter((name) => name in own).map((name) => [name, number(own[name])]);
    quality.replaceChildren(facts([["topic", String(topic)], ["of all tokens", percent(own.share)], ...measures]));
  };
  show(topics.chosen);
  topics.follow(show);
  if (shares) {
    topics.follow(figure(grid, "Its share by group", { note: `The groups that have most of it.${groupsNote(shares)}` }, (width) => {
      const rows = descending(topics.ofChosen(shares), (row) => row.share).slice(0, 14);
      return bars(rows, width, { name: (row) => row.group, value: (row) => row.share, axis: "mean share", format: "%", paint: () => colour(topics.chosen) });
    }));
  }
  if (trends) drawTrend(grid, trends, topics, []);
}

function drawTrend(grid, trends, topics, controls) {
  const step = stepAxis(trends);
  const title = step.x === "progress" ? "Progression of topic" : "Over time: topic";
  topics.follow(figure(grid, title, { note: groupsNote(trends), controls }, () =>
    topics.titled(title, lines(topics.ofChosen(trends), { ...step, y: "share", yAxis: "mean share", format: "%", paint: () => colour(topics.chosen) }))));
}

function drawChoice(grid, scores) {
  const best = scores.find((row) => row.recommended);
  const better = { perplexity: "Lower is better.", coherence: "Higher is better." };
  for (const [measure, note] of Object.entries(better)) {
    figure(grid, `The choice of K: ${measure}`, { note: `${note} The ring marks the recommended ${best.k}.` }, () => {
      const chart = lines(scores, { x: "k", y: measure, xAxis: "topics", yAxis: measure });
      chart.traces.push({ x: [best.k], y: [best[measure]], mode: "markers", hoverinfo: "skip", marker: { symbol: "circle-open", size: 16, color: RED, line: { width: 2 } } });
      Object.assign(chart.layout, { height: 220 }).xaxis.tickvals = pluck(scores, "k");
      return chart;
    });
  }
}
