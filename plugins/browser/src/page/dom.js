// The scripts in this folder run in an isolated world of each frame, where the page cannot see or change them.
// Each adds to `kit`. This one has the document as it is drawn, and refs to its elements.

/** For the agent. One that is `passing` may be gone in a moment. */
class Problem extends Error {
  constructor(message, passing = false) {
    super(message);
    this.passing = passing;
  }
}

const UNDRAWN = new Set(["script", "style", "noscript", "template", "head", "title", "desc", "datalist"]);
/** What is inside these is their value, or a fallback that is not drawn. */
const OPAQUE = new Set(["textarea", "select", "iframe", "frame", "video", "audio", "progress", "meter"]);

const tidy = (text) => text.replace(/\s+/g, " ").trim();
const cut = (text, limit) => (text.length > limit ? `${text.slice(0, limit)}…` : text);
const quote = (text) => JSON.stringify(text);
const isFrame = (element) => element.localName === "iframe" || element.localName === "frame";
const parentOf = (node) => node.assignedSlot ?? node.parentElement ?? node.parentNode?.host;

/** Its computed style, or nothing if neither it nor anything in it is drawn. */
function drawnStyle(element) {
  if (UNDRAWN.has(element.localName)) return;
  const style = getComputedStyle(element);
  if (style.display !== "none" && style.contentVisibility !== "hidden") return style;
}

const isInline = (element, style) =>
  element.localName !== "br" && (style.display === "inline" || style.display === "contents");

/** Visits the children in the order in which they are drawn: through shadow roots and slots. */
function eachChild(element, visit) {
  const tag = element.localName;
  if (OPAQUE.has(tag)) return;
  const assigned = tag === "slot" ? element.assignedNodes() : undefined;
  if (assigned?.length) {
    for (const child of assigned) visit(child);
    return;
  }
  const isFolded = tag === "details" && !element.open;
  for (let child = (element.shadowRoot ?? element).firstChild; child; child = child.nextSibling) {
    if (!isFolded || child.localName === "summary") visit(child);
  }
}

function closest(node, matches) {
  let ancestor = node;
  while (ancestor && !matches(ancestor)) ancestor = parentOf(ancestor);
  return ancestor;
}

function focused() {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}

function elementAt(x, y) {
  let element = document.elementFromPoint(x, y);
  for (;;) {
    const inner = element?.shadowRoot?.elementFromPoint(x, y);
    if (!inner || inner === element || inner.getRootNode() !== element.shadowRoot) return element;
    element = inner;
  }
}

/** The first match that is drawn, looking into shadow roots if the document has none. */
function select(selector, root = document) {
  const match = [...root.querySelectorAll(selector)].find((element) => element.checkVisibility());
  if (match) return match;
  for (const { shadowRoot } of root.querySelectorAll("*")) {
    const inner = shadowRoot && select(selector, shadowRoot);
    if (inner) return inner;
  }
}

const numbers = new WeakMap();
const elements = new Map();
const collected = new FinalizationRegistry((number) => elements.delete(number));
let nextNumber = 1;

/** An element keeps its number for life. */
function numberOf(element) {
  if (!numbers.has(element)) {
    numbers.set(element, nextNumber);
    elements.set(nextNumber, new WeakRef(element));
    collected.register(element, nextNumber++);
  }
  return numbers.get(element);
}

/** The element of a `{number}`, `{selector}` or `{point}`, or else the one with the focus. */
function find({ number, selector, point }) {
  if (number) {
    const element = elements.get(number)?.deref();
    if (element?.isConnected) return element;
    throw new Problem("is not on the page any more. Take a new snapshot and use its refs.");
  }
  if (!selector) return (point ? elementAt(...point) : focused()) ?? document.documentElement;
  const element = select(selector);
  if (element) return element;
  throw new Problem("matches nothing that is visible. Take a snapshot and use its refs.", true);
}

/** The one way in. Numbers go on from `firstNumber`, so that no ref of an earlier document fits this one. */
async function answer(name, args, firstNumber) {
  nextNumber = Math.max(nextNumber, firstNumber);
  try {
    const value = await kit[name](args);
    const json = JSON.stringify(value ?? null, (_, part) => (typeof part === "string" ? part.toWellFormed() : part));
    return { value: JSON.parse(json), nextNumber };
  } catch (error) {
    const problem = error instanceof Problem ? error.message : `could not be read: ${error.message}`;
    return { problem: problem.toWellFormed(), passing: !!error.passing, nextNumber };
  }
}

Object.assign(kit, { Problem, tidy, cut, quote, isFrame, drawnStyle, isInline, eachChild, closest });
Object.assign(kit, { focused, elementAt, select, numberOf, find, answer });
