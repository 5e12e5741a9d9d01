// A saved page, as a picture with boxes or as bare text and tables. A page's words are only ever set as text.

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export async function ask(address, fields) {
  const token = document.querySelector("[name=csrfmiddlewaretoken]").value;
  const body = fields && new URLSearchParams({ ...fields, csrfmiddlewaretoken: token });
  const reply = await fetch(address, body && { method: "POST", body });
  if (!reply.ok) throw new Error(`HTTP ${reply.status}`);
  return reply.json();
}

export class Viewer {
  // `onPick` and `onList` get the node that was clicked.
  constructor(frame, layout, { onPick, onList, listLabel } = {}) {
    Object.assign(this, { frame, layout, onPick, marks: [], cells: [] });
    this.boxes = new Map(layout.boxes?.map(([node, ...box]) => [node, box]));
    this.sheet = layout.picture ? this.picture() : make("div", { className: "job-outline" }, ...layout.outline.map((block) => this.block(block)));
    frame.replaceChildren(this.sheet);
    frame.classList.toggle("job-pickable", Boolean(onPick));
    for (const node of onList ? layout.lists : []) {
      const button = make("button", { type: "button", className: "job-take", onclick: (event) => { event.stopPropagation(); onList(node); } }, listLabel);
      if (this.boxes.has(node)) this.sheet.append(this.over(node, "job-list-box", button));
      else this.cells.find((cell) => cell.first === node && cell.isTable)?.element.before(button);
    }
  }

  picture() {
    const [width, height] = this.layout.size;
    const image = make("img", { src: this.layout.picture, width, height, alt: this.frame.dataset.alt });
    const sheet = make("div", { className: "job-sheet" }, image);
    if (!this.onPick) return sheet;
    const under = (event) => {
      const edges = image.getBoundingClientRect(), scale = width / edges.width;
      const [x, y] = [(event.clientX - edges.left) * scale, (event.clientY - edges.top) * scale];
      let best, least = Infinity;
      for (const [node, [left, top, wide, high]] of this.boxes) {
        const isInside = left <= x && x < left + wide && top <= y && y < top + high;
        if (isInside && (wide * high < least || (wide * high === least && node > best))) [best, least] = [node, wide * high];
      }
      return best;
    };
    let hover;
    sheet.onpointerleave = () => hover?.remove();
    sheet.onpointermove = (event) => {
      hover?.remove();
      const node = under(event);
      if (node !== undefined) sheet.append((hover = this.over(node, "job-hover")));
    };
    sheet.onclick = (event) => under(event) !== undefined && this.onPick(under(event));
    return sheet;
  }

  over(node, className, ...children) {
    const [width, height] = this.layout.size, [x, y, wide, high] = this.boxes.get(node);
    const box = make("div", { className }, ...children), percent = (part, whole) => `${(100 * part) / whole}%`;
    box.classList.toggle("job-at-edge", x + wide > 0.8 * width);
    Object.assign(box.style, { left: percent(x, width), top: percent(y, height), width: percent(wide, width), height: percent(high, height) });
    return box;
  }

  block({ line, heading, node, headers, rows }) {
    if (line) return this.cell(heading ? "h3" : "p", line);
    const head = headers.some(Boolean) ? [make("tr", {}, ...headers.map((text) => make("th", {}, text)))] : [];
    const table = make("table", { className: "job-rows" });
    this.cells.push({ element: table, first: node, last: node, isTable: true });
    table.append(...head, ...rows.map((row) => make("tr", {}, ...row.map((cell) => this.cell("td", cell ?? [null, ""])))));
    return table;
  }

  cell(tag, [first, text, last]) {
    const element = make(tag, {}, text);
    if (first === null) return element;
    this.cells.push({ element, first, last });
    if (this.onPick) Object.assign(element, { className: "job-cell", onclick: () => this.onPick(first) });
    return element;
  }

  // Each mark has a `node` and a `label`, and may be `faint`. The first is brought into view if `reveal` says so.
  mark(marks, reveal) {
    for (const element of this.marks) this.layout.picture ? element.remove() : element.classList.remove("job-mark", "job-faint");
    this.marks = marks.flatMap(({ node, label, faint }) => {
      let element;
      if (this.boxes.has(node)) this.sheet.append((element = this.over(node, "")));
      else if (node !== null) element = this.cells.findLast((cell) => cell.first <= node && node <= cell.last)?.element;
      if (!element) return [];
      element.classList.add(faint ? "job-faint" : "job-mark");
      element.dataset.label = label;
      return [element];
    });
    if (!reveal || !this.marks.length) return;
    const [mark, frame] = [this.marks[0], this.frame].map((element) => element.getBoundingClientRect());
    if (mark.top < frame.top || mark.bottom > frame.bottom) this.frame.scrollTop += mark.top - frame.top - frame.height / 3;
    if (mark.left < frame.left || mark.right > frame.right) this.frame.scrollLeft += mark.left - frame.left - Math.max(16, (frame.width - mark.width) / 2);
  }
}
