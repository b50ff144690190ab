// Each kind of step: how to read it, and what draws it.

const TOPIC_GUIDE = "A topic is a set of words that occur together. Choose one to see its terms and documents, and read those before you name it.";
const SECTIONS = {
  count: ["A longer bar, a larger word or a higher line means that the term occurs more often.", drawCounts],
  "tf-idf": ["A term weighs much in a group or document that uses it often while few others use it at all.", drawWeights],
  distinctive: ["A high score means that the group uses the term more than the others do, on good evidence.", (grid, { views }) => drawGroupTerms(grid, views, "z", "weighted log-odds (z)")],
  pairs: ["A line joins two terms that occur together more than by chance, and is thicker the more they do.", drawPairs],
  phrases: ["These words follow each other so often that each run may be one term.", drawListed],
  "stop-words": ["These terms are nearly everywhere, or confined to one work, so you may want to leave them out.", drawListed],
  sentiment: ["Blue is positive and red negative. A lexicon knows no irony or special senses, so check the words behind the scores.", drawSentiment],
  topics: [TOPIC_GUIDE, drawTopics],
  "choose-k": [`The first charts compare numbers of topics, and the rest show the recommended model. ${TOPIC_GUIDE}`, drawTopics],
  label: ["These labels name the topics throughout the report.", drawSummary],
  describe: ["From probability to lift, the measures favour terms that are ever more particular to the topic.", drawDescription],
  judge: ["A coherent topic's top words occur together, and an exclusive one's are rare in other topics.", drawJudgement],
  effects: ["An interval that stays on one side of zero means that the topic's share varies with the covariate.", drawEffects],
  wording: ["Within one topic, these are the terms that each group favours more than the others do.", drawWording],
  compare: ["Each group is the mean of its documents' topic shares.", drawComparison],
  classify: ["The scores come from documents that the model did not learn from. They are good only as far as they beat the baseline.", drawClassifier],
  embed: ["Terms lie close when they are used in alike contexts, as opposites often are too.", drawVectors],
  apply: ["A saved model was applied. In an incremental run, rising lines mean that new text is drifting from what it was fitted on.", drawDrift],
  search: ["The best hit is first. Scores compare only within one query.", drawHits],
};

function drawReport(steps) {
  for (const step of steps) step.views = Object.fromEntries(Object.entries(step.views).map(([name, columns]) => [name, rowsOf(columns)]));
  drawOverview(document.querySelector("#overview .grid"), steps);
  const models = new Map([...Map.groupBy(steps, (step) => step.topic_model?.fingerprint ?? step)].map(([key, own]) => [key, new Topics(own)]));
  for (const step of steps) {
    const section = document.getElementById(`step-${step.name}`);
    const [guide, draw] = SECTIONS[step.step] ?? ["This step wrote tables or files, which are named under its settings."];
    const grid = section.querySelector(".grid");
    section.querySelector(".guide").textContent = guide;
    draw?.(grid, step, models.get(step.topic_model?.fingerprint ?? step));
    if (draw && step.step !== "apply" && !grid.children.length) grid.append(element("p", { className: "quiet" }, "This step stored nothing to show."));
  }
  const followLink = () => {
    for (const topics of models.values()) {
      const topic = topics.all.find((own) => topics.anchor(own) === location.hash);
      if (topic !== undefined) topics.reveal(topic);
    }
  };
  addEventListener("hashchange", followLink);
  followLink();
  // In a notebook's frame, a plain link would load the notebook's own address.
  for (const link of document.querySelectorAll("nav a")) {
    link.onclick = () => (document.getElementById(link.getAttribute("href").slice(1)).scrollIntoView(), false);
  }
}

drawReport(JSON.parse(document.getElementById("data").textContent));
