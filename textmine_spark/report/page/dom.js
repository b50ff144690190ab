// Elements and controls. Users' text only ever becomes text nodes.

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter((child) => child != null && child !== false));
  return made;
}

function rowsOf(columns) {
  const entries = Object.entries(columns);
  return entries[0][1].map((_, row) => Object.fromEntries(entries.map(([name, values]) => [name, values[row]])));
}

const pluck = (rows, name) => rows.map((row) => row[name]);
const grouped = (rows, name) => Map.groupBy(rows, (row) => row[name]);
const descending = (rows, measure) => rows.toSorted((a, b) => measure(b) - measure(a));
const naturally = new Intl.Collator("en", { numeric: true }).compare;
const percent = (share) => `${(100 * share).toFixed(1)}%`;
const spaced = (name) => name.replaceAll("_", " ");

function number(value) {
  if (value == null) return "–";
  const isWhole = Number.isInteger(value) || Math.abs(value) >= 100;
  return value.toLocaleString("en", isWhole ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 });
}

function shortened(text, most) {
  const signs = [...String(text)];
  // Long names often differ only at their end.
  const kept = Math.floor(most / 4);
  return signs.length > most ? `${signs.slice(0, most - 1 - kept).join("")}…${signs.slice(-kept).join("")}` : signs.join("");
}

/** `choices` are pairs of a value and its name. */
function chooser(name, choices, onChange) {
  const select = element("select", { ariaLabel: name }, choices.map(([, shown]) => new Option(shortened(shown, 120))));
  const label = element("label", {}, name, select);
  select.onchange = () => onChange(label.value);
  Object.defineProperty(label, "value", {
    get: () => choices[select.selectedIndex]?.[0],
    set: (value) => (select.selectedIndex = choices.findIndex(([own]) => own === value)),
  });
  if (choices.length < 2) label.style.display = "none";
  return label;
}

const selfNamed = (values) => [...values].map((value) => [value, value]);

/** A box that suggests the known values, and tells of one once it is typed whole. */
function finder(name, known, onFound) {
  const list = element("datalist", { id: `list-${document.querySelectorAll("datalist").length}` });
  const input = element("input", { type: "search", ariaLabel: name, placeholder: "type a term" });
  document.body.append(list);
  input.setAttribute("list", list.id);
  input.oninput = () => {
    const typed = known.has(input.value) ? input.value : input.value.trim().toLowerCase();
    list.replaceChildren(...known.keys().filter((term) => term.startsWith(typed)).take(20).map((term) => new Option(term)));
    if (known.has(typed)) onFound(typed);
  };
  return element("label", {}, name, input);
}

const controls = (...items) => element("div", { className: "controls" }, ...items);

function card(grid, title, { note = "", wide = false, rows } = {}, ...content) {
  const top = element("div", { className: "top" }, element("h3", {}, title), rows && saveButtons({ CSV: () => saveRows(title, rows) }));
  const made = element("figure", { className: wide ? "card wide" : "card" }, top, element("p", { className: "note" }, note), ...content);
  grid.append(made);
  return made;
}

function facts(pairs) {
  const one = ([name, value]) => element("div", {}, element("b", {}, value), element("span", {}, name));
  return element("div", { className: "facts" }, pairs.map(one));
}

/** `shown` maps a column's name to what makes its cell. */
function table(rows, shown = {}) {
  const names = Object.keys(rows[0] ?? {});
  const kinds = names.map((name) => (!name.startsWith("topic") && rows.some((row) => typeof row[name] === "number") ? "number" : ""));
  // The decimals of a column line up.
  const areSmall = names.map((name) => rows.every((row) => Math.abs(row[name]) < 100) && rows.some((row) => row[name] % 1));
  const digits = (value, place) => (areSmall[place] && value != null ? value.toFixed(3) : number(value));
  const cell = (row, name, place) => {
    const content = shown[name] ? shown[name](row[name]) : kinds[place] ? digits(row[name], place) : String(row[name] ?? "");
    return element("td", { className: kinds[place] }, content);
  };
  const head = element("tr", {}, names.map((name, place) => element("th", { className: kinds[place] }, spaced(name))));
  const body = rows.map((row) => element("tr", {}, names.map((name, place) => cell(row, name, place))));
  return element("div", { className: "scroll", tabIndex: 0 }, element("table", {}, head, body));
}

function tableCard(grid, title, options, rows, shown) {
  return card(grid, title, { ...options, rows }, table(rows, shown));
}

function quotation(caption, ...content) {
  const quoted = element("div", {}, ...content);
  const isCut = quoted.textContent.length > 600 && !/[.!?]\W*$/.test(quoted.textContent);
  return element("blockquote", {}, element("small", {}, caption), ...quoted.childNodes, isCut && "…");
}

/** Says so where a view holds only the largest groups. */
function groupsNote(rows) {
  const shown = new Set(pluck(rows, "group")).size;
  return rows[0]?.groups > shown ? ` The ${shown} largest of ${number(rows[0].groups)} groups are here.` : "";
}
