// The editor's fields and rules. The server keeps the values; this only shows them, and says what was clicked.
import { ask, make, Viewer } from "./viewer.js";

const part = (name) => document.getElementById(name);
const editor = part("editor"), words = editor.dataset, notify = part("id_notify");
const CONDITIONS = {
  number: ["changes", "above", "below", "percent"],
  list: ["changes", "added", "gone"],
  other: ["changes"],
};
// The next click on the page is for the `active` field: its value, or with `isAdding` a further column.
let viewer, fields = [], active = null, isAdding = false, queue = Promise.resolve();
const opened = new Set();
const rules = (JSON.parse(notify.value || "null") ?? []).flatMap(({ field, ...asked }) =>
  Object.entries(asked).flatMap(([key, value]) => {
    if (key === "rows") return (value === true ? ["added", "gone"] : [value]).map((when) => ({ field, when }));
    return value === true ? { field, when: key } : { field, when: key === "changes" ? "percent" : key, limit: value };
  }),
);

function say(text, isProblem) {
  part("status").textContent = text;
  part("status").classList.toggle("job-is-failed", Boolean(isProblem));
}

async function view() {
  const onPick = (node) => change(active === null ? { action: "value", node } : { action: isAdding ? "column" : "point", field: active, node });
  const onList = (node) => change(isList(active) ? { action: "point", field: active, node } : { action: "list", node });
  const layout = await ask(words.page + (part("as-text").checked ? "?text" : ""));
  viewer = new Viewer(part("viewer"), layout, { onPick, onList, listLabel: words.take });
}

async function follow() {
  const state = await ask(words.values).catch(() => ({ status: "QUEUED" }));
  if (state.hasPage && !viewer) {
    await view();
    part("as-text").parentElement.hidden = !viewer.layout.picture;
  }
  if (state.status === "QUEUED" || state.status === "RUNNING") {
    say(state.status === "QUEUED" ? words.waiting : state.hasPage ? words.reading : words.opening);
    return setTimeout(follow, 500);
  }
  editor.ariaBusy = "false";
  show(state, true);
}

const isList = (name) => fields.some((field) => field.name === name && field.kind === "list");

// One at a time, so that quick clicks and a save cannot overtake each other.
function change(asked) {
  queue = queue.then(async () => {
    if (editor.ariaBusy === "true") return;
    editor.ariaBusy = "true";
    const state = await ask(words.values, asked).catch((error) => ({ fields, problem: error.message }));
    editor.ariaBusy = "false";
    if (!state.problem && !state.offers) {
      [active, isAdding] = [null, false];
      if (asked.action === "rename" || asked.action === "remove") followField(asked.field, asked.name?.trim());
    }
    show(state, Boolean(asked.place));
    part("offers").replaceChildren(...(state.offers ?? []).map((offer) => option(offer, asked)));
    if (state.offers) part("offers").firstChild.focus();
  });
}

function option({ value, label, place }, asked) {
  const onclick = () => change({ ...asked, place });
  return make("button", { type: "button", className: "job-offer", onclick }, make("b", {}, value), make("span", { className: "job-subtle" }, label));
}

function show(state, reveal) {
  fields = state.fields ?? [];
  const hint = state.offers ? words.which : isAdding ? words.adding : active !== null ? words.pointing.replace("{}", () => active) : fields.length ? words.more : words.first;
  say(state.problem || hint, state.problem);
  part("fields").replaceChildren(...fields.map(card));
  const marks = fields.map(({ node, name }) => ({ node, label: name, faint: active !== null && name !== active }));
  viewer?.mark(marks.sort((one, other) => one.faint - other.faint), reveal);
  showRules();
}

// A field's or a column's name, type and button to remove it.
function controls(field, type, ariaLabel) {
  const input = make("input", { type: "text", value: field.split(".").pop(), ariaLabel });
  input.onchange = () => change({ action: "rename", field, name: input.value });
  const select = Object.assign(part("types").content.firstChild.cloneNode(true), { value: type, ariaLabel: `${words.type}: ${field}` });
  select.onchange = () => change({ action: "type", field, type: select.value });
  const remove = make("button", { type: "button", className: "job-button", ariaLabel: `${words.remove}: ${field}` }, "✕");
  remove.onclick = () => change({ action: "remove", field });
  return [input, select, remove];
}

function toggle(name, text, adds) {
  const isOn = name === active && adds === isAdding;
  const onclick = () => {
    [active, isAdding] = isOn ? [null, false] : [name, adds];
    show({ fields }, !isOn);
  };
  return make("button", { type: "button", className: "job-button", ariaPressed: String(isOn), onclick }, text);
}

function columnsOf({ name, columns }) {
  const rows = columns.map((column) => {
    const all = controls(`${name}.${column.name}`, column.type, words.column);
    return make("div", { className: "job-buttons" }, ...(column.name ? all : [all[1]]));
  });
  const ontoggle = ({ target }) => (target.open ? opened.add(name) : opened.delete(name));
  return make("details", { open: opened.has(name), ontoggle }, make("summary", {}, words.columns), ...rows, toggle(name, `+ ${words.add}`, true));
}

function card(field) {
  const { name, value, label, doubt, others, table } = field, isActive = name === active && !isAdding;
  const [input, type, remove] = controls(name, field.type, words.name), pick = toggle(name, words.change, false);
  const shown = table
    ? make("div", { innerHTML: table }) // Made and escaped by the server's template.
    : make("p", {}, make("b", { className: "job-figure" }, value || words.none), " ", make("span", { className: "job-subtle job-small" }, label));
  return make(
    "div",
    { className: "job-picked", role: "group", ariaLabel: name },
    make("div", { className: "job-buttons" }, input, pick, remove),
    ...(field.columns.length ? [shown, columnsOf(field)] : [make("div", { className: "job-typed" }, shown, type)]),
    ...(doubt ? [make("p", { className: "job-notice job-is-held job-small" }, doubt)] : []),
    ...(doubt || isActive ? others.map((other) => option(other, { action: "point", field: name })) : []),
  );
}

function followField(old, name) {
  for (const rule of rules.filter(({ field }) => field === old || field.startsWith(`${old}.`))) {
    if (name) rule.field = old.replace(/[^.]*$/, () => name) + rule.field.slice(old.length);
    else rules.splice(rules.indexOf(rule), 1);
    keepRules();
  }
}

function keepRules() {
  const entries = rules.map(({ field, when, limit }) => {
    if (when === "added" || when === "gone") return { field, rows: when };
    return when === "changes" ? { field, changes: true } : { field, [when === "percent" ? "changes" : when]: Number(limit) };
  });
  notify.value = entries.length ? JSON.stringify(entries) : "";
}

function showRules() {
  const edit = (work) => () => { work(); keepRules(); showRules(); };
  const select = (pairs, value, ariaLabel) => Object.assign(make("select", { ariaLabel }, ...pairs.map(([key, text]) => new Option(text, key))), { value });
  part("rules").replaceChildren(...rules.map((rule) => {
    const names = new Set([...fields.map(({ name }) => name), rule.field]);
    const conditions = new Set([...CONDITIONS[fields.find(({ name }) => name === rule.field)?.kind ?? "number"], rule.when]);
    const field = select([...names].map((name) => [name, name]), rule.field, words.field);
    const when = select([...conditions].map((key) => [key, words[key]]), rule.when, words.condition);
    const limit = make("input", { type: "number", step: "any", required: true, value: rule.limit ?? "", ariaLabel: words.limit });
    field.onchange = edit(() => Object.assign(rule, { field: field.value, when: "changes" }));
    when.onchange = edit(() => (rule.when = when.value));
    limit.oninput = () => { rule.limit = limit.value; keepRules(); };
    const remove = make("button", { type: "button", className: "job-button", ariaLabel: words.remove, onclick: edit(() => rules.splice(rules.indexOf(rule), 1)) }, "✕");
    return make("div", { className: "job-rule" }, field, when, ...(["above", "below", "percent"].includes(rule.when) ? [limit] : []), remove);
  }));
  part("add-rule").disabled = !fields.length;
  part("add-rule").onclick = edit(() => rules.push({ field: fields[0].name, when: "changes" }));
}

part("settings").onsubmit = async (event) => {
  event.preventDefault();
  await queue;
  event.target.submit();
};
part("as-text").onchange = () => {
  queue = queue.then(view).then(() => editor.ariaBusy === "true" || show({ fields }, true), (error) => say(error.message, true));
};
part("id_every").onchange = ({ target }) => target.value || (part("more").open = true);
showRules();
follow();
