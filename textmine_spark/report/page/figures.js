// A card with a chart that is drawn once it comes into view, and can be saved.

const FONT = "system-ui, sans-serif";
const [INK, QUIET, FAINT] = ["#1d2530", "#5b6675", "#d5dae1"];
// Okabe and Ito's colours, with Paul Tol's indigo, wine and olive in place of their yellow and black.
const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#332288", "#999933", "#882255"];
const [BLUE, RED] = [COLOURS[0], COLOURS[5]];
const HIDDEN = Object.freeze({ visible: false });
const colour = (place) => COLOURS[place % COLOURS.length];

/** Plotly reads tags and entities in any text. */
const plain = (text) => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

function saveButtons(actions) {
  const one = ([kind, onclick]) => element("button", { onclick, title: `Save as ${kind}` }, kind);
  return element("div", { className: "saves" }, Object.entries(actions).map(one));
}

const fileName = (title) => title.toLowerCase().match(/[\p{L}\p{N}]+/gu).join("-").slice(0, 60);

function saveRows(title, rows) {
  const cell = (value) => {
    if (typeof value === "number" || value == null) return value ?? "";
    const text = Array.isArray(value) ? value.join(" ") : String(value);
    // The apostrophe keeps a spreadsheet from running the text as a formula.
    return `"${(/^(\s*[=+@＝＋＠－-]|[\t\r])/.test(text) ? `'${text}` : text).replaceAll('"', '""')}"`;
  };
  const lines = [Object.keys(rows[0] ?? {}), ...rows.map(Object.values)].map((cells) => cells.map(cell).join(","));
  const href = URL.createObjectURL(new Blob([`\ufeff${lines.join("\r\n")}\r\n`], { type: "text/csv" }));
  element("a", { href, download: `${fileName(title)}.csv` }).click();
}

/**
 * `describe(width)` gives `traces`, a `layout`, the `rows` that they show, and perhaps a `title` and `onClick`.
 * A chart that needs `options.leastWidth` scrolls on a narrower screen. Returns the function that draws it again.
 */
function figure(grid, title, options, describe) {
  const box = element("div", { className: "chart", role: "img", ariaLabel: title });
  const made = card(grid, title, options, options.controls && controls(...options.controls), box);
  const heading = made.querySelector("h3");
  let chart, width, isInView, isStale = true;

  async function draw() {
    isStale = false;
    chart = describe(Math.max((width = box.clientWidth), options.leastWidth ?? 0));
    heading.textContent = chart.title ?? title;
    const axis = (own) => ({ automargin: true, fixedrange: true, gridcolor: "#edf0f3", zerolinecolor: "#aab2bd", ...own });
    const layout = {
      height: 320,
      margin: { l: 8, r: 12, t: 8, b: 8 },
      font: { family: FONT, size: 12, color: INK },
      showlegend: false,
      legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
      hovermode: "closest",
      hoverlabel: { bgcolor: "white", bordercolor: FAINT, font: { color: INK } },
      dragmode: false,
      ...chart.layout,
      width: Math.max(width, options.leastWidth ?? 0),
      xaxis: axis(chart.layout.xaxis),
      yaxis: axis(chart.layout.yaxis),
    };
    if (!chart.rows.length) {
      const notice = { text: "Nothing to show for this choice.", showarrow: false, font: { color: QUIET } };
      Object.assign(layout, { xaxis: axis(HIDDEN), yaxis: axis(HIDDEN), annotations: [notice] });
    }
    await Plotly.react(box, chart.traces, layout, { displayModeBar: false });
    box.removeAllListeners("plotly_click");
    if (chart.onClick) box.on("plotly_click", ({ points }) => chart.onClick(points[0].customdata));
  }

  const refresh = () => (isInView ? draw() : (isStale = true));
  const saveImage = (format) => () =>
    Plotly.downloadImage(box, { format, filename: fileName(heading.textContent), width: box.layout.width, height: box.clientHeight, scale: format === "png" ? 2 : 1 });
  made.firstChild.append(saveButtons({ SVG: saveImage("svg"), PNG: saveImage("png"), CSV: () => saveRows(heading.textContent, chart.rows) }));
  const notice = (entries) => (isInView = entries.at(-1).isIntersecting) && isStale && draw();
  new IntersectionObserver(notice, { rootMargin: "400px" }).observe(box);
  new ResizeObserver(() => width && box.clientWidth !== width && requestAnimationFrame(refresh)).observe(box);
  addEventListener("beforeprint", () => isStale && draw());
  return refresh;
}
