// The kinds of chart. Each takes rows, and gives what `figure` draws.

const axisTitle = (text) => ({ text: plain(text), font: { size: 12, color: QUIET }, standoff: 8 });

/** Names by position, since shortened ones may be equal. The first is at the top. */
function namedRows(names, width) {
  const ticktext = names.map((name) => `${plain(shortened(name, Math.min(Math.floor(width / 17), 40)))} `);
  return { tickvals: [...names.keys()], ticktext, range: [names.length - 0.5, -0.5], ticks: "", showgrid: false, zeroline: false };
}

function bars(rows, width, { name, value, axis, paint = () => BLUE, format, onClick }) {
  const names = rows.map(name);
  const trace = {
    type: "bar",
    orientation: "h",
    x: rows.map(value),
    y: [...rows.keys()],
    customdata: [...rows.keys()],
    hovertext: rows.map((row, place) => `${plain(shortened(names[place], 80))}: ${format === "%" ? percent(value(row)) : number(value(row))}`),
    hoverinfo: "text",
    marker: { color: rows.map(paint) },
  };
  const layout = {
    height: 60 + 21 * Math.max(rows.length, 2),
    bargap: 0.25,
    xaxis: { title: axisTitle(axis), tickformat: format === "%" ? ".1~%" : undefined },
    yaxis: namedRows(names, width),
  };
  return { rows, traces: [trace], layout, onClick: onClick && ((place) => onClick(rows[place])) };
}

/** A line for each group. */
function lines(rows, { x, y, xAxis, yAxis, format, paint = colour }) {
  const series = [...grouped(rows, "group")];
  const traces = series.map(([group, own], place) => ({
    x: pluck(own, x),
    y: pluck(own, y),
    name: plain(shortened(group ?? "", 30)),
    mode: own.length < 25 ? "lines+markers" : "lines",
    line: { color: series.length > 1 ? colour(place) : paint(0), width: 2, dash: place < COLOURS.length ? "solid" : "dot" },
  }));
  const xaxis = { title: axisTitle(xAxis), tickformat: x === "progress" ? ".0%" : undefined, zeroline: false };
  const yaxis = { title: axisTitle(yAxis), ...(format === "%" && { tickformat: ".1~%", rangemode: "tozero" }) };
  return { rows, traces, layout: { showlegend: series.length > 1, xaxis, yaxis } };
}

/** An arc's steps are periods, or the progress through a work. */
const stepAxis = (rows) => (rows[0] && "progress" in rows[0] ? { x: "progress", xAxis: "progress through the work" } : { x: "period", xAxis: "" });

function heatmap(rows, width, { across, down, cell, scale, showsNumbers, hover }) {
  const z = down.map((_, y) => across.map((_, x) => cell(x, y)));
  const trace = {
    type: "heatmap",
    z,
    hovertext: z.map((own, y) => own.map((_, x) => plain(shortened(hover(x, y), 140)))),
    hoverinfo: "text",
    xgap: 1,
    ygap: 1,
    showscale: !showsNumbers && width > 500,
    colorbar: { thickness: 10, outlinewidth: 0, tickformat: "+.0%", len: 200, lenmode: "pixels", y: 0.5 },
    ...scale,
    ...(showsNumbers && width / across.length > 40 && { text: z.map((own, y) => own.map((_, x) => showsNumbers(x, y))), texttemplate: "%{text}" }),
  };
  const longest = Math.min(Math.max(...across.map((name) => String(name).length)), 22);
  const isTurned = longest * 12 * across.length > width;
  const xaxis = { side: "top", ticks: "", ticklabeloverflow: "allow", tickangle: isTurned ? -60 : 0, tickvals: [...across.keys()], ticktext: across.map((name) => plain(shortened(name, 22))), showgrid: false, zeroline: false };
  return { rows, traces: [trace], layout: { margin: { l: 8, r: isTurned ? 3 * longest : 12, t: 8, b: 8 }, height: 50 + isTurned * 6 * longest + 24 * Math.max(down.length, 4), xaxis, yaxis: namedRows(down, width) } };
}

/** The names that can be written at their points without covering an earlier one. */
function uncovered(rows, name, width, height) {
  const scale = (axis, size) => {
    const values = pluck(rows, axis);
    return (0.85 * size) / (Math.max(...values) - Math.min(...values) || 1);
  };
  const [across, down, written] = [scale("x", width), scale("y", height), []];
  return rows.map((row) => {
    const [text, x, y] = [name(row), row.x * across, row.y * down];
    const half = 3.4 * text.length + 2;
    if (written.some((other) => Math.abs(other.x - x) < other.half + half && Math.abs(other.y - y) < 12)) return "";
    written.push({ x, y, half });
    return plain(text);
  });
}

function points(rows, name, own) {
  const hovertext = rows.map((row) => plain(shortened(name(row), 100)));
  return { x: pluck(rows, "x"), y: pluck(rows, "y"), mode: "markers", hovertext, hoverinfo: "text", cliponaxis: false, ...own };
}

const plane = (height) => ({ height, xaxis: HIDDEN, yaxis: HIDDEN, margin: { l: 24, r: 24, t: 16, b: 16 } });
