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
const parentOf = (node) => slotOf(node) ?? node.parentElement ?? node.parentNode?.host;

/** Its computed style, or nothing if neither it nor anything in it is drawn. */
function drawnStyle(element) {
  if (UNDRAWN.has(element.localName)) return;
  const style = getComputedStyle(element);
  if (style.display !== "none" && style.contentVisibility !== "hidden") return style;
}

const isInline = (element, style) =>
  element.localName !== "br" && (style.display === "inline" || style.display === "contents");

const MAX_SUSPECTS = 250;
/** By host. The plugin finds them through DevTools. */
const closedRoots = new WeakMap();
const examined = new WeakSet();
const suspects = new Set();
const shadowOf = (element) => element?.shadowRoot ?? closedRoots.get(element);
/** A node does not say which slot of a closed root shows it. */
const slotOf = (node) =>
  node.assignedSlot ??
  [...(closedRoots.get(node.parentNode)?.querySelectorAll("slot") ?? [])].find((slot) =>
    slot.assignedNodes().includes(node),
  );
const hasSuspects = () => suspects.size > 0;

/** A custom element may hide a shadow root, and so may an empty box that still has a size. */
function suspect(element) {
  if (suspects.size === MAX_SUSPECTS || examined.has(element)) return;
  const tag = element.localName;
  const isHollow = (tag === "div" || tag === "span") && !element.firstChild && element.offsetHeight > 0;
  if (isHollow || (tag.includes("-") && element.matches(":defined"))) suspects.add(element);
}

function takeSuspects() {
  const taken = [...suspects];
  for (const element of taken) examined.add(element);
  suspects.clear();
  return taken;
}

function keepShadows(roots) {
  for (const root of roots) {
    closedRoots.set(root.host, root);
    for (const element of root.querySelectorAll("*")) if (!element.shadowRoot) suspect(element);
  }
}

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
  const shadow = shadowOf(element);
  if (!shadow) suspect(element);
  for (let child = (shadow ?? element).firstChild; child; child = child.nextSibling) {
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
  while (shadowOf(element)?.activeElement) element = shadowOf(element).activeElement;
  return element;
}

function elementAt(x, y) {
  let element = document.elementFromPoint(x, y);
  for (;;) {
    const inner = shadowOf(element)?.elementFromPoint(x, y);
    if (!inner || inner === element || inner.getRootNode() !== shadowOf(element)) return element;
    element = inner;
  }
}

/** The first match that is drawn, looking into shadow roots if the document has none. */
function select(selector, root = document) {
  const match = [...root.querySelectorAll(selector)].find((element) => element.checkVisibility());
  if (match) return match;
  for (const host of root.querySelectorAll("*")) {
    const inner = shadowOf(host) && select(selector, shadowOf(host));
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
Object.assign(kit, { focused, elementAt, select, numberOf, find, answer, hasSuspects, takeSuspects, keepShadows });
