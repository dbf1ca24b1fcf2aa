// A document as lines: its accessibility tree, or its text. A frame's own lines are added by the plugin.
const { tidy, cut, quote, isFrame, drawnStyle, isInline, eachChild, focused, numberOf, find, hasSuspects } = kit;
const { roleOf, namer, hintOf, statesOf, valueText } = kit;

const MAX_ELEMENTS = 200_000;
const MAX_DEPTH = 600;
const MAX_OPTIONS = 50;

const words = (text) => new Set(text.split(/\s+/));
/** These are named by what is in them. */
const LEAF_CONTROLS = words(`button checkbox clickable link menuitem menuitemcheckbox menuitemradio option radio switch
  tab treeitem`);
const OTHER_CONTROLS = words("audio canvas combobox listbox scrollable searchbox slider spinbutton textbox video");
const CELLS = words("cell columnheader gridcell rowheader");
/** Ends a run of text. */
const BREAK = null;

/** Calls `enter(element, style, descend)` and `text(data, parentStyle)` for all that is drawn. Says if that was all. */
function walk(root, enter, text) {
  let [count, depth, isWhole] = [0, 0, true];
  const visit = (node, parentStyle) => {
    if (node.nodeType === Node.TEXT_NODE) {
      if (parentStyle.visibility === "visible" && parentStyle.webkitTextSecurity === "none")
        text(node.data, parentStyle);
    } else if (++count > MAX_ELEMENTS || depth > MAX_DEPTH) {
      isWhole = false;
    } else {
      const style = node.nodeType === Node.ELEMENT_NODE && drawnStyle(node);
      if (!style) return;
      depth++;
      enter(node, style, () => eachChild(node, (child) => visit(child, style)));
      depth--;
    }
  };
  visit(root);
  return isWhole;
}

/** A role for what answers the pointer without saying so. */
function impliedRole(element, style, isInControl) {
  const { overflowY } = style;
  const scrolls = (overflowY === "auto" || overflowY === "scroll") && element.scrollHeight > element.clientHeight + 1;
  if (scrolls && element !== document.scrollingElement) return "scrollable";
  if (element.getAttribute("draggable") === "true") return "clickable";
  if (isInControl || element === document.documentElement) return;
  if (element.localName === "label" && element.control?.checkVisibility()) return;
  const answers = style.cursor === "pointer" || element.hasAttribute("onclick") || element.tabIndex >= 0;
  return answers ? "clickable" : undefined;
}

/** Joins runs of text, and drops one that only repeats the name beside it, as a label does. */
function joined(parts) {
  const children = [];
  let run = "";
  for (const part of [...parts, BREAK]) {
    if (typeof part === "string") {
      run += part;
      continue;
    }
    const text = run && tidy(run);
    if (text) children.push(text);
    if (part) children.push(part);
    run = "";
  }
  return children.filter((child, at) => child !== children[at - 1]?.name && child !== children[at + 1]?.name);
}

const flat = (children) =>
  tidy(children.map((child) => (typeof child === "string" ? child : child.name || flat(child.children))).join(" "));

function optionsOf(select) {
  const shown = [...select.options].filter((option, at) => at < MAX_OPTIONS || option.selected);
  const options = shown.map(({ label, selected, disabled }) => {
    const rest = `${selected ? " [selected]" : ""}${disabled ? " [disabled]" : ""}`;
    return { role: "option", name: tidy(label), rest, children: [] };
  });
  const more = select.options.length - shown.length;
  return more ? [...options, { role: `(${more} more options)`, name: "", rest: "", children: [] }] : options;
}

/** The nodes under `root`, each `{role, name, rest, children}` or a text. */
function tree(root, prefix) {
  const [nameOf, focus] = [namer(), focused()];
  let [parts, isInControl, controls] = [[], false, 0];
  const enter = (element, style, descend) => {
    if (element.getAttribute("aria-hidden") === "true" || element.hasAttribute("inert")) return;
    const isVisible = style.visibility === "visible";
    const own = isVisible ? roleOf(element) : undefined;
    const isOwnControl = LEAF_CONTROLS.has(own) || OTHER_CONTROLS.has(own) || own === "iframe";
    const implied = isVisible && !isOwnControl ? impliedRole(element, style, isInControl) : undefined;
    const role = own ?? implied ?? (isVisible && element.hasAttribute("aria-label") ? "group" : undefined);
    if (!role) {
      const edge = isInline(element, style) ? "" : style.display.startsWith("inline") ? " " : BREAK;
      parts.push(edge);
      descend();
      parts.push(edge);
      return;
    }
    const [isControl, name] = [isOwnControl || !!implied, nameOf(element)];
    const number = isControl || name || isFrame(element) ? numberOf(element) : 0;
    const [outer, wasInControl] = [parts, isInControl];
    if (isControl) controls++;
    const controlsBefore = controls;
    parts = [];
    isInControl ||= isControl && style.cursor === "pointer";
    if (role !== "img") descend();
    let children = element.localName === "select" ? optionsOf(element) : joined(parts);
    [parts, isInControl] = [outer, wasInControl];

    if (LEAF_CONTROLS.has(role) && controls === controlsBefore && role !== "clickable") {
      children = [flat(children)].filter(Boolean);
    }
    if (children[0] === name) children.shift();
    const states = statesOf(element, role, isControl);
    if (element === focus && isControl) states.add("focused");
    const marks = (number ? ` [${prefix}e${number}]` : "") + (states.size ? ` [${[...states].join(", ")}]` : "");
    const node = { role, name, rest: marks + valueText(element, role, name), children, isControl };
    if (isFrame(element)) node.frame = number;
    if (!name && !children.length) node.name = hintOf(element);
    if (node.name || node.rest || children.length || CELLS.has(role)) parts.push(node);
  };
  const isWhole = walk(root, enter, (data) => parts.push(data));
  return { nodes: joined(parts), isWhole };
}

/** Collects lines until there is no more `room`, and notes where frames belong. */
class Lines {
  lines = [];
  frames = [];
  isWhole = true;

  constructor(room) {
    this.room = room;
  }

  add(line) {
    if (line.length > this.room) this.isWhole = false;
    if (this.room > 0) this.lines.push(cut(line, this.room));
    this.room -= line.length + 1;
  }

  addFrame(number, indent) {
    if (this.room > 0) this.frames.push({ number, after: this.lines.length, indent });
  }

  finish(isWhole) {
    return {
      text: this.lines.join("\n"),
      frames: this.frames,
      isWhole: isWhole && this.isWhole,
      hasSuspects: hasSuspects(),
    };
  }
}

const isText = (node) => typeof node === "string";
const isPlainCell = (node) => CELLS.has(node.role) && !node.name && !node.rest && node.children.every(isText);

function snapshot({ within, prefix, interactive, room }) {
  const { nodes, isWhole } = tree(within ? find(within) : document.documentElement, prefix);
  const lines = new Lines(room);
  const draw = (node, depth, lead = "") => {
    const start = "  ".repeat(depth) + lead;
    if (isText(node)) return interactive || lines.add(start + quote(node));
    let { role, name, rest, children } = node;
    if (!name && children.length === 1 && isText(children[0])) [name, children] = [children[0], []];
    if (interactive && !node.isControl && role !== "option") {
      for (const child of children) draw(child, depth);
      return;
    }
    if (interactive && !name) name = cut(flat(children.filter(isText)), 80);
    const head = `${role}${name ? ` ${quote(name)}` : ""}${rest}`;
    if (head === role && children.length === 1) return draw(children[0], depth, `${lead}${role}: `);
    if (role === "row" && children.length && children.every(isPlainCell)) {
      return lines.add(`${start}${head} ${children.map((cell) => quote(cell.children.join(" "))).join(" | ")}`);
    }
    lines.add(start + head);
    if (node.frame) lines.addFrame(node.frame, depth + 1);
    for (const child of children) draw(child, depth + 1);
  };
  for (const node of nodes) draw(node, 0);
  return lines.finish(isWhole);
}

function text({ within, room }) {
  const lines = new Lines(room);
  let [line, gap] = ["", ""];
  const endLine = () => {
    if (line.trim()) lines.add(line.trimEnd());
    [line, gap] = ["", ""];
  };
  const write = (words) => {
    if (words) [line, gap] = [line + (line && gap) + words, ""];
  };
  const enter = (element, style, descend) => {
    const [isCell, isBox] = [style.display === "table-cell", style.display.startsWith("inline-")];
    const isBlock = !isCell && !isBox && !isInline(element, style);
    if (isBlock || isFrame(element)) endLine();
    if (isFrame(element) && style.visibility === "visible") lines.addFrame(numberOf(element), 0);
    if (isBox) gap ||= " ";
    descend();
    if (isBlock) endLine();
    else if (isCell) gap = `${gap.replace(" ", "")}\t`;
    else if (isBox) gap ||= " ";
  };
  const add = (data, { whiteSpaceCollapse }) => {
    if (whiteSpaceCollapse === "collapse") {
      if (/^\s/.test(data)) gap ||= " ";
      write(tidy(data));
      if (/\s$/.test(data)) gap ||= " ";
      return;
    }
    for (const [at, part] of data.split("\n").entries()) {
      if (at) endLine();
      write(part);
    }
  };
  const isWhole = walk(within ? find(within) : document.documentElement, enter, add);
  endLine();
  return lines.finish(isWhole);
}

Object.assign(kit, { snapshot, text });
