/**
 * Offsets count Unicode characters, as the server's do, so code is kept as an array of them.
 * @typedef {{trContent: string, trStart: number, trEnd: number}} Statement
 * @typedef {{precondition: string, postcondition: string, statement: Statement}} Triple
 */

const HOTTEST = 4;

/** @param {string} id */
const element = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

const shown = {
  number: 0,
  characters: /** @type {string[]} */ ([]),
  proposals: /** @type {Triple[]} */ ([]),
  statement: /** @type {Statement | null} */ (null),
};

/**
 * @param {string} path
 * @param {RequestInit} [options]
 */
async function ask(path, options) {
  const response = await fetch(`api/${path}`, options);
  if (!response.ok) throw new Error(await response.text());
  return response.status === 201 ? null : response.json();
}

/**
 * A handler whose failure is shown, leaving what was typed in place.
 * @param {(event: Event) => Promise<void>} work
 */
const reporting = (work) => (/** @type {Event} */ event) =>
  work(event).catch((/** @type {Error} */ error) => {
    element("status").textContent = `Failed: ${error.message}`;
  });

/**
 * @param {string} tag
 * @param {string} text
 */
function make(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

/** @param {Triple} triple */
function listItem({ precondition, postcondition, statement }) {
  const item = make("li", "");
  const condition = (/** @type {string} */ text) => make("div", `{ ${text || "true"} }`);
  item.append(condition(precondition), make("pre", statement.trContent), condition(postcondition));
  return item;
}

/**
 * @param {Statement | null} statement
 * @param {{precondition: string, postcondition: string}} [conditions] replace what was typed
 */
function choose(statement, conditions) {
  shown.statement = statement;
  element("statement").textContent = statement?.trContent ?? "";
  element("save").disabled = !statement;
  if (conditions) {
    element("precondition").value = conditions.precondition;
    element("postcondition").value = conditions.postcondition;
  }
}

/** @param {Triple[]} saved */
function drawCode(saved) {
  const spans = saved.map((triple) => triple.statement);
  const ends = spans.flatMap((span) => [span.trStart, span.trEnd]);
  const cuts = [...new Set([0, ...ends, shown.characters.length])].sort((a, b) => a - b);
  const pieces = cuts.slice(0, -1).map((start, at) => {
    const piece = make("span", shown.characters.slice(start, cuts[at + 1]).join(""));
    const heat = spans.filter((span) => span.trStart <= start && start < span.trEnd).length;
    piece.dataset.heat = String(Math.min(heat, HOTTEST));
    const listOverlapping = async () => {
      const triples = await ask(`examples/${shown.number}/triples?at=${start}`);
      if (piece.matches(":hover")) element("overlapping").replaceChildren(...triples.map(listItem));
    };
    piece.addEventListener("mouseenter", reporting(listOverlapping));
    return piece;
  });
  element("code").replaceChildren(...pieces);
}

/** @param {Triple[]} saved */
function drawProposals(saved) {
  const key = (/** @type {Triple} */ { statement }) => `${statement.trStart}-${statement.trEnd}`;
  const labelled = new Set(saved.map(key));
  const items = shown.proposals
    .filter((proposal) => !labelled.has(key(proposal)))
    .map((proposal) => {
      const [item, accept, edit] = [listItem(proposal), make("button", "Accept"), make("button", "Edit")];
      accept.addEventListener("click", reporting(() => save(proposal)));
      edit.addEventListener("click", () => choose(proposal.statement, proposal));
      item.append(accept, " ", edit);
      return item;
    });
  element("proposals").replaceChildren(...items);
}

async function draw() {
  const saved = await ask(`examples/${shown.number}/triples`);
  drawCode(saved);
  drawProposals(saved);
}

/** @param {Triple} triple */
async function save(triple) {
  const headers = { "content-type": "application/json" };
  await ask(`examples/${shown.number}/triples`, { method: "POST", headers, body: JSON.stringify(triple) });
  await draw();
  element("status").textContent = "Saved.";
}

/** The address holds the example's number, so that reloading and going back work. */
async function open() {
  if (!location.hash) history.replaceState(null, "", `#${(await ask("next")).number}`);
  const number = Number(location.hash.slice(1));
  const { name, code, proposals } = await ask(`examples/${number}`);
  Object.assign(shown, { number, characters: [...code], proposals });
  choose(null);
  element("overlapping").replaceChildren();
  element("status").textContent = "";
  await draw();
  element("name").textContent = name;
}

function takeSelection() {
  const selection = document.getSelection();
  const range = selection?.rangeCount ? selection.getRangeAt(0) : null;
  if (!range || range.collapsed || !element("code").contains(range.startContainer)) return;
  const before = new Range();
  before.setStart(element("code"), 0);
  before.setEnd(range.startContainer, range.startOffset);
  const trStart = [...before.toString()].length;
  const trEnd = Math.min(trStart + [...range.toString()].length, shown.characters.length);
  if (trEnd > trStart) choose({ trContent: shown.characters.slice(trStart, trEnd).join(""), trStart, trEnd });
}

/** @param {Event} event */
async function submit(event) {
  event.preventDefault();
  if (!shown.statement) return;
  const [precondition, postcondition] = ["precondition", "postcondition"].map((id) => element(id).value.trim());
  await save({ precondition, postcondition, statement: shown.statement });
  choose(null, { precondition: "", postcondition: "" });
}

async function goOn() {
  location.hash = String((await ask("next")).number);
}

document.addEventListener("selectionchange", takeSelection);
element("form").addEventListener("submit", reporting(submit));
element("next").addEventListener("click", reporting(goOn));
window.addEventListener("hashchange", reporting(open));
window.addEventListener("load", reporting(open));
