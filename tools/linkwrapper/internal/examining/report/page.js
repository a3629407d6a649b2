"use strict";
// Names come from the images, so they are only ever set as text.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const pageSize = 200;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const kernels = data.rows.map((row) => {
  const [short, name, gpu, library, place, limit] = row.slice(0, 6).map((index) => data.texts[index]);
  return { short, name, gpu, library, place, limit, blockSize: row[6], figures: row.slice(7) };
});
const inOrder = new Intl.Collator("en", { numeric: true }).compare;
const distinct = (values) => [...new Set(values)].sort(inOrder);
const gpus = distinct([...data.sizes.map((size) => size.target), ...kernels.map((kernel) => kernel.gpu)]);
const libraries = distinct(kernels.map((kernel) => kernel.library));
const spills = data.columns.indexOf("spills");

function inUnits(bytes) {
  if (bytes >= 2 ** 20) return (bytes / 2 ** 20).toFixed(1) + " MiB";
  return bytes >= 2 ** 10 ? (bytes / 2 ** 10).toFixed(1) + " KiB" : bytes + " B";
}

const sum = (sizes) => sizes.reduce((bytes, size) => bytes + size.bytes, 0);
const colour = (gpu) => `hsl(${(210 + gpus.indexOf(gpu) * 137.5) % 360} 55% 52%)`;

// Draws a bar for each name, the largest first, with a part for each size. A click on a name sets a filter.
function drawChart(chart, sizes, nameOf, filter, valueOf) {
  const groups = new Map();
  for (const size of sizes) groups.set(nameOf(size), [...(groups.get(nameOf(size)) ?? []), size]);
  const sorted = [...groups].sort((a, b) => sum(b[1]) - sum(a[1]));
  chart.replaceChildren();
  for (const [name, parts] of sorted) {
    const bar = element("div", { className: "bar" });
    for (const size of parts) {
      const part = element("span", { title: `${size.library}, ${size.target}, ${size.kind}: ${inUnits(size.bytes)}` });
      part.classList.toggle("relocatable", size.kind === "relocatable");
      Object.assign(part.style, { width: (100 * size.bytes) / sum(sorted[0][1]) + "%", background: colour(size.target) });
      bar.append(part);
    }
    const value = valueOf(parts[0]);
    const onclick = () => {
      filter.value = filter.value === value ? "" : value;
      refresh();
    };
    const label = [...filter.options].some((option) => option.value === value)
      ? element("button", { className: "name plain", title: name, onclick }, name)
      : element("span", { className: "name", title: name }, name);
    chart.append(label, bar, element("span", { className: "number" }, inUnits(sum(parts))));
  }
}

function nameCell(kernel) {
  const button = element("button", { className: "plain", title: kernel.name }, kernel.short);
  button.onclick = () => (button.textContent = button.textContent === kernel.short ? kernel.name : kernel.short);
  return element("td", {}, button);
}

// A label is enough until the pointer asks for the source.
function placeCell(kernel) {
  return element("td", { title: kernel.place }, kernel.place.startsWith(kernel.library + " (") ? kernel.library : kernel.place);
}

function figureCell(kernel, name, index) {
  const value = kernel.figures[index];
  if (value < 0) return element("td", { className: "number unknown", title: data.texts[-1 - value] }, "?");
  if (name === "occupancy") return element("td", { className: "number", title: `with blocks of ${kernel.blockSize} threads` }, value + "%");
  return element("td", { className: index === spills && value > 0 ? "number warn" : "number" }, value.toLocaleString("en"));
}

const textColumn = (title, key) => ({ title, text: (kernel) => kernel[key], cell: (kernel) => element("td", {}, kernel[key]) });
const columns = [
  { ...textColumn("Kernel", "short"), cell: nameCell },
  textColumn("GPU", "gpu"),
  ...data.columns.map((name, index) => ({
    title: name[0].toUpperCase() + name.slice(1),
    index,
    worstFirst: name === "occupancy" ? 1 : -1,
    cell: (kernel) => figureCell(kernel, name, index),
  })),
  textColumn("Limited by", "limit"),
  { ...textColumn("From", "place"), cell: placeCell },
];

// The first click on a figure puts the worst first. Unknown figures come last in either direction.
function sortBy(column) {
  const was = column.header.ariaSort;
  const direction = was ? (was === "ascending" ? -1 : 1) : (column.worstFirst ?? 1);
  for (const other of columns) other.header.ariaSort = null;
  column.header.ariaSort = direction > 0 ? "ascending" : "descending";
  kernels.sort((a, b) => {
    if (column.text) return direction * inOrder(column.text(a), column.text(b));
    const x = a.figures[column.index], y = b.figures[column.index];
    return x < 0 || y < 0 ? (x < 0) - (y < 0) : direction * (x - y);
  });
  refresh();
}

let chosen = [];

function showMore() {
  const rows = byId("rows");
  for (const kernel of chosen.slice(rows.children.length, rows.children.length + pageSize)) {
    rows.append(element("tr", {}, ...columns.map((column) => column.cell(kernel))));
  }
  byId("more").hidden = rows.children.length === chosen.length;
}

function refresh() {
  const gpu = byId("gpu").value, library = byId("library").value, spilling = byId("spilling").checked;
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const hasWords = (kernel) => {
    kernel.searched ??= [kernel.short, kernel.name, kernel.place].join(" ").toLowerCase();
    return words.every((word) => kernel.searched.includes(word));
  };
  chosen = kernels.filter((kernel) =>
    (!gpu || kernel.gpu === gpu) && (!library || kernel.library === library) &&
    (!spilling || kernel.figures[spills] !== 0) && (words.length === 0 || hasWords(kernel)));
  byId("count").textContent = `${chosen.length.toLocaleString("en")} of ${kernels.length.toLocaleString("en")} rows`;
  byId("rows").replaceChildren();
  showMore();

  const gpuName = (size) => size.target + (size.kind === "relocatable" ? " relocatable" : "");
  drawChart(byId("libraries"), data.sizes.filter((size) => !gpu || size.target === gpu), (size) => size.library, byId("library"), (size) => size.library);
  drawChart(byId("gpus"), data.sizes.filter((size) => !library || size.library === library), gpuName, byId("gpu"), (size) => size.target);
}

document.title = byId("title").textContent = "Kernels of " + data.title;
const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
byId("summary").textContent =
  `${count(new Set(kernels.map((kernel) => kernel.name)).size, "kernel")}, ${count(gpus.length, "architecture")}, ${inUnits(sum(data.sizes))} of device code`;
for (const note of data.notes) byId("notes").append(element("p", { className: "warn" }, note));
for (const gpu of gpus) byId("gpu").append(new Option(gpu, gpu));
for (const library of libraries) byId("library").append(new Option(library, library));
for (const column of columns) {
  const button = element("button", { className: "plain", onclick: () => sortBy(column) }, column.title);
  column.header = element("th", { className: column.text ? "" : "number", scope: "col" }, button);
  byId("head").append(column.header);
}
byId("filters").oninput = refresh;
byId("more").onclick = showMore;
refresh();
