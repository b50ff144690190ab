// Word clouds: the largest word first, and each next one outwards on a spiral until it fits.

const ruler = document.createElement("canvas").getContext("2d");

/** `side` keeps a word to the left half (-1) or the right one (1). */
function cloud(rows, width, { weight, paint, side = () => 0, height = 340, onClick }) {
  const sorted = descending(rows, weight);
  const [heaviest, lightest] = [sorted[0], sorted.at(-1)].map((row) => Math.max(weight(row ?? {}), 0));
  const [largest, placed] = [Math.min(width / 12, 42), []];
  const prominence = (row) => (heaviest > lightest ? ((Math.max(weight(row), 0) - lightest) / (heaviest - lightest)) ** 0.7 : 0.3);
  for (const row of sorted) {
    const [text, size] = [shortened(row.term, 24), 12 + (largest - 12) * prominence(row)];
    ruler.font = `${size}px ${FONT}`;
    const [wide, high] = [ruler.measureText(text).width / 2 + 3, size * 0.56];
    for (let turn = 0; turn < 260; turn += 0.13) {
      const [x, y] = [(side(row) * width) / 4 + (turn * Math.cos(turn) * width) / 400, (turn * Math.sin(turn) * height) / 400];
      const isInside = Math.abs(x) + wide < width / 2 && Math.abs(y) + high < height / 2 && (!side(row) || side(row) * x > wide);
      if (isInside && !placed.some((other) => Math.abs(other.x - x) < other.wide + wide && Math.abs(other.y - y) < other.high + high)) {
        placed.push({ row, text, size, x, y, wide, high });
        break;
      }
    }
  }
  const trace = points(placed, ({ row }) => `${row.term}: ${number(weight(row))}`, {
    mode: "text",
    text: placed.map(({ text }) => plain(text)),
    customdata: [...placed.keys()],
    textfont: { size: pluck(placed, "size"), color: placed.map(({ row }) => paint(row)) },
  });
  const axis = (size) => ({ ...HIDDEN, automargin: false, range: [-size / 2, size / 2] });
  const layout = { height, margin: { l: 0, r: 0, t: 0, b: 0 }, xaxis: axis(width), yaxis: axis(height) };
  return { rows, traces: [trace], layout, onClick: onClick && ((place) => onClick(placed[place].row)) };
}
