// Filters the failures, and fills in their passages.
"use strict";
const STEP = 10;
const MOST_PRINTED = 500;
const byId = (id) => document.getElementById(id);
let rows = [...byId("list").children];
let limit = STEP;
let data, haystacks;

// All but the first rows wait, already escaped, in a <noscript>, which a browser that runs this has not parsed.
function addRest() {
  if (!byId("rest")) return;
  byId("rest").outerHTML = byId("rest").textContent;
  rows = [...byId("list").children];
}

function filter() {
  addRest();
  const category = byId("category").value;
  const search = byId("search").value.trim().toLowerCase();
  if (search) haystacks ??= rows.map((row) => row.textContent.toLowerCase());
  let matches = 0;
  rows.forEach((row, index) => {
    const match = (!category || row.dataset.category === category) && (!search || haystacks[index].includes(search));
    const hidden = !match || ++matches > limit;
    if (row.hidden !== hidden) row.hidden = hidden;
  });
  byId("shown").textContent = `Showing ${Math.min(limit, matches)} of ${matches}.`;
  byId("more").hidden = matches <= limit;
}

function addPassages(row) {
  if (row.dataset.filled) return;
  row.dataset.filled = "yes";
  data ??= JSON.parse(byId("data").textContent);
  const add = (parent, tag, text) => parent.appendChild(Object.assign(document.createElement(tag), { textContent: text }));
  const list = row.querySelector("dl");
  data.passages[rows.indexOf(row)].forEach(([heading, text], index) => {
    add(list, "dt", `Passage ${index + 1}`);
    const passage = add(list, "dd", "");
    add(passage, "small", data.texts[heading]);
    passage.append(data.texts[text]);
  });
}

for (const id of ["category", "search"]) byId(id).addEventListener("input", () => { limit = STEP; filter(); });
byId("more").addEventListener("click", () => { limit *= 4; filter(); });
byId("list").addEventListener("toggle", (event) => addPassages(event.target), true);
addEventListener("beforeprint", () => { limit = Math.max(limit, MOST_PRINTED); filter(); });
