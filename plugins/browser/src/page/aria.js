// An element's role, name, state and value, after HTML-AAM and the accessible name computation.
const { tidy, cut, quote, drawnStyle, isInline, eachChild, closest } = kit;

const MAX_NAME = 300;
const MAX_VALUE = 2000;

const table = (text) => new Map(text.split(/\s+/).map((pair) => pair.split(":")));
const ROLES = table(`article:article aside:complementary audio:audio blockquote:blockquote button:button canvas:canvas
  dialog:dialog fieldset:group figure:figure form:form frame:iframe h1:heading h2:heading h3:heading h4:heading
  h5:heading h6:heading iframe:iframe li:listitem main:main menu:list meter:meter nav:navigation ol:list output:status
  progress:progressbar search:search summary:button table:table td:cell textarea:textbox tr:row ul:list video:video`);
const INPUT_ROLES = table(`button:button checkbox:checkbox file:button image:button number:spinbutton radio:radio
  range:slider reset:button search:searchbox submit:button`);
const CAPTIONS = table("fieldset:legend figure:figcaption svg:title table:caption");
const SILENT_ROLES = new Set(["none", "presentation", "generic", "paragraph", "rowgroup"]);
const ARIA_STATES = ["checked", "pressed", "selected", "expanded", "invalid", "required", "readonly", "modal"];

const isEditor = (element) => element.hasAttribute("contenteditable") && element.isContentEditable;
const isToggle = (element) => element.localName === "input" && /^(checkbox|radio)$/.test(element.type);
const isField = (element) =>
  element.localName === "textarea" ||
  (element.localName === "input" && !isToggle(element) && INPUT_ROLES.get(element.type) !== "button");

/** Nothing for an element that only groups or styles. */
function roleOf(element) {
  const given = element.getAttribute("role")?.match(/[a-z-]{1,30}/)?.[0];
  if (given && !SILENT_ROLES.has(given)) return given;
  // A control cannot give up its role.
  if (given && element.tabIndex < 0) return;
  switch (element.localName) {
    case "a":
      return element.hasAttribute("href") ? "link" : undefined;
    case "input":
      return INPUT_ROLES.get(element.type) ?? (element.list ? "combobox" : "textbox");
    case "select":
      return element.multiple || element.size > 1 ? "listbox" : "combobox";
    case "img":
      return element.getAttribute("alt") === "" ? undefined : "img";
    case "svg":
      return element.hasAttribute("aria-label") || captionOf(element) ? "img" : undefined;
    case "th":
      return element.scope === "row" ? "rowheader" : "columnheader";
    case "section":
      return element.matches("[aria-label], [aria-labelledby]") ? "region" : undefined;
    case "header":
    case "footer":
      if (element.closest("article, aside, main, nav, section")) return;
      return element.localName === "header" ? "banner" : "contentinfo";
    default:
      return isEditor(element) ? "textbox" : ROLES.get(element.localName);
  }
}

/** The words in an element that names another. A field's value is never among them. */
function wordsIn(root) {
  let words = "";
  const visit = (node) => {
    if (node.nodeType === Node.TEXT_NODE) words += node.data;
    const style = node.nodeType === Node.ELEMENT_NODE && drawnStyle(node);
    if (!style || node.getAttribute("aria-hidden") === "true") return;
    const gap = isInline(node, style) ? "" : " ";
    const given = node.getAttribute("aria-label") ?? node.getAttribute("alt");
    words += gap + (given ?? "");
    if (!given) eachChild(node, visit);
    words += gap;
  };
  eachChild(root, visit);
  return tidy(words);
}

function captionOf(element) {
  const tag = CAPTIONS.get(element.localName);
  return tag && element.querySelector(`:scope > ${tag}`);
}

/** Makes a function that names elements. It lists each tree's labels once, where `labels` would walk it each time. */
function namer() {
  const [labels, listed] = [new Map(), new Set()];
  const labelsOf = (element) => {
    const root = element.getRootNode();
    for (const label of listed.has(root) ? [] : root.querySelectorAll("label")) {
      if (label.control) labels.set(label.control, [...(labels.get(label.control) ?? []), label]);
    }
    listed.add(root);
    return labels.get(element) ?? [];
  };
  const together = (sources) => tidy(sources.map(wordsIn).join(" "));
  const native = (element) => {
    const caption = captionOf(element);
    if (caption) return wordsIn(caption);
    if (!/^(input|select|textarea|button|meter|progress|output)$/.test(element.localName)) return;
    const isButton = element.localName === "input" && /^(button|submit|reset)$/.test(element.type);
    return together(labelsOf(element)) || (isButton ? element.value || element.type : "");
  };
  return (element) => {
    const name =
      (element.hasAttribute("aria-labelledby") && together(element.ariaLabelledByElements ?? [])) ||
      element.getAttribute("aria-label")?.trim() ||
      native(element) ||
      element.getAttribute("alt");
    return name ? cut(tidy(name), MAX_NAME) : "";
  };
}

/** The last resort, for an element with no name and no words. */
const hintOf = (element) =>
  cut(tidy(element.getAttribute("title") || element.getAttribute("placeholder") || ""), MAX_NAME);

const isDisabled = (element) =>
  element.matches(":disabled") || !!closest(element, (other) => other.getAttribute("aria-disabled") === "true");

function statesOf(element, role, isControl) {
  const states = new Set();
  if (role === "heading") states.add(`level=${Number(element.ariaLevel) || Number(element.localName[1]) || 2}`);
  if (role === "dialog" && element.matches(":modal")) states.add("modal");
  if (!isControl && role !== "row" && role !== "dialog") return states;
  for (const state of ARIA_STATES) {
    const value = element.getAttribute(`aria-${state}`);
    if (value === "true" || value === "mixed") states.add(value === "true" ? state : value);
    else if (value === "false" && state === "expanded") states.add("collapsed");
  }
  if (isToggle(element) && element.indeterminate) states.add("mixed");
  else if (isToggle(element) && element.checked) states.add("checked");
  if (element.localName === "summary") states.add(element.parentElement?.open ? "expanded" : "collapsed");
  if (element.required === true) states.add("required");
  if (element.readOnly === true) states.add("readonly");
  if (element.matches(":disabled, [aria-disabled=true]")) states.add("disabled");
  return states;
}

/** A "show password" button turns a password field into a plain one. */
const passwords = new WeakSet();
new MutationObserver((changes) => {
  for (const { target, oldValue } of changes) if (oldValue === "password") passwords.add(target);
}).observe(document, { subtree: true, attributeFilter: ["type"], attributeOldValue: true });

function isPassword(element, name) {
  const hints = ["type", "autocomplete", "name", "id"].map((hint) => element.getAttribute(hint)).join(" ") + name;
  if (/passw(or)?d/i.test(hints) || getComputedStyle(element).webkitTextSecurity !== "none") passwords.add(element);
  return passwords.has(element);
}

/** What follows the name and states on its line. */
function valueText(element, role, name) {
  if (isField(element)) {
    const isHidden = isPassword(element, name);
    if (!element.value) return "";
    return isHidden ? " = (hidden)" : ` = ${quote(cut(element.value, MAX_VALUE))}`;
  }
  if (role === "link") {
    const url = URL.parse(element.getAttribute("href") ?? "", document.baseURI);
    if (!url || !/^(https?|mailto|tel):$/.test(url.protocol)) return "";
    return ` ${cut(url.origin === location.origin ? url.href.slice(url.origin.length) : url.href, MAX_NAME)}`;
  }
  const isGauge = element.localName === "progress" || element.localName === "meter";
  const value = isGauge ? String(element.value) : (element.ariaValueText ?? element.ariaValueNow);
  return value ? ` = ${quote(cut(value, MAX_NAME))}` : "";
}

Object.assign(kit, { roleOf, namer, hintOf, isDisabled, isToggle, isField, statesOf, valueText });
