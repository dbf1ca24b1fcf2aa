// What the plugin needs to know, or to prepare, before it sends real input.
const { Problem, tidy, cut, quote, isFrame, closest, focused, elementAt, select, numberOf, find } = kit;
const { isDisabled, isToggle, isField } = kit;

/** These have pickers in place of a caret, which input events cannot reach. */
const PICKERS = /^(color|date|datetime-local|month|range|time|week)$/;
/** The middle first, then nearer the corners, as fractions of the visible part. */
const SPOTS = [0.5, 0.15, 0.85].flatMap((down) => [0.5, 0.15, 0.85].map((across) => [across, down]));

const isWithin = (inner, outer) => !!closest(inner, (other) => other === outer);
const boxesOf = (element) => [...element.getClientRects()].filter((box) => box.width > 1 && box.height > 1);

function requireEnabled(element) {
  if (isDisabled(element)) throw new Problem("is disabled.", true);
}

function covered(cover) {
  if (!cover) return new Problem("is outside the visible part of the page.", true);
  // biome-ignore lint/performance/useDomNodeTextContent: only what is drawn, without scripts or styles
  const words = cut(tidy(cover.innerText ?? ""), 60);
  const what = `<${cut(cover.localName, 30)}>${words && ` with the untrusted page text ${quote(words)}`}`;
  return new Problem(`is covered by a ${what}. Close that first, or take a new snapshot.`, true);
}

function visibleSpots(element) {
  return boxesOf(element).flatMap((box) => {
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
    return width > 0 && height > 0 ? SPOTS.map(([x, y]) => [left + width * x, top + height * y]) : [];
  });
}

/** Where the pointer reaches the element, and its box. Without `needs` it may be covered or disabled. */
function aim({ target, needs, centre }) {
  const element = find(target);
  if (needs === "enabled") requireEnabled(element);
  // A styled checkbox is often drawn by its label alone.
  const faces = [element, ...(element.labels ?? [])];
  const face = faces.find((other) => boxesOf(other).length && other.checkVisibility({ visibilityProperty: true }));
  if (!face) throw new Problem("is not visible.", true);
  const reaches = (spot) => faces.some((other) => isWithin(elementAt(...spot), other));
  if (centre || !visibleSpots(face).slice(0, 1).some(reaches)) {
    face.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  }
  const [spots, { x, y, width, height }] = [visibleSpots(face), face.getBoundingClientRect()];
  const point = spots.find(reaches) ?? (needs ? undefined : [x + width / 2, y + height / 2]);
  if (!point) throw covered(spots[0] && elementAt(...spots[0]));
  return { point, corner: [x, y], size: [width, height] };
}

/** Carries what `aim` found in a frame out to the document that holds the frame. */
function outOfFrame({ target, needs, spot }) {
  const frame = find(target);
  const [box, style] = [frame.getBoundingClientRect(), getComputedStyle(frame)];
  const scale = box.width / frame.offsetWidth;
  const inset = [frame.clientLeft + parseFloat(style.paddingLeft), frame.clientTop + parseFloat(style.paddingTop)];
  const carry = ([x, y]) => [box.x + (inset[0] + x) * scale, box.y + (inset[1] + y) * scale];
  if (!(scale > 0)) throw new Problem("is not visible.", true);
  const point = carry(spot.point);
  if (needs && elementAt(...point) !== frame) throw covered(elementAt(...point));
  return { point, corner: carry(spot.corner), size: spot.size.map((length) => length * scale) };
}

/** Resolves once what has changed so far is drawn. A tab in the background draws nothing. */
const drawn = () =>
  new Promise((resolve) => {
    requestAnimationFrame(() => requestAnimationFrame(() => resolve()));
    setTimeout(resolve, 250);
  });

const controlOf = (element) => (element.localName === "label" && element.control) || element;

function focus({ target }) {
  const element = controlOf(find(target));
  requireEnabled(element);
  element.focus();
  if (!isWithin(focused(), element) && !(element.isContentEditable && isWithin(element, focused()))) {
    throw new Problem("cannot take the focus: it is hidden, covered by a dialog, or not a control.", true);
  }
  return element;
}

function announce(element) {
  for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
}

function choose({ target, values }) {
  const element = controlOf(find(target));
  if (element.localName !== "select") throw new Problem("is not a <select>. Click it, then click its option.");
  focus({ target });
  if (values.length > 1 && !element.multiple) throw new Problem("takes one value only.");
  const options = [...element.options];
  const chosen = values.map((value) => {
    const option = options.find((one) => one.value === value) ?? options.find((one) => tidy(one.label) === tidy(value));
    if (!option) throw new Problem(`has no option ${quote(value)}. A snapshot lists its options.`, true);
    if (option.matches(":disabled")) throw new Problem(`has the option ${quote(value)} disabled.`);
    return option;
  });
  element.selectedIndex = -1;
  for (const option of chosen) option.selected = true;
  announce(element);
}

/** Readies a control for `value`, and says what input is left to send: `text`, a `click` or `nothing`. */
function prepare({ target, value }) {
  const element = controlOf(find(target));
  if (element.localName === "select") return choose({ target, values: [value] }) ?? "nothing";
  if (isToggle(element) || element.hasAttribute("aria-checked")) {
    if (!/^(true|false)$/.test(value)) throw new Problem("is checked or not, so its value is true or false.");
    const isChecked = isToggle(element) ? String(element.checked) : element.ariaChecked;
    if (isChecked === value) return "nothing";
    if (element.type === "radio" && value === "false") throw new Problem("is unchecked by choosing another one.");
    return "click";
  }
  if (!isField(element) && !element.isContentEditable) throw new Problem("is not a field that takes text.");
  if (element.readOnly) throw new Problem("is read-only.", true);
  if (element.type === "number" && Number.isNaN(Number(value))) throw new Problem("takes only a number.");
  focus({ target });
  if (isField(element) && PICKERS.test(element.type)) {
    const before = element.value;
    element.value = value;
    if (element.value.toLowerCase() !== value.toLowerCase()) {
      element.value = before;
      throw new Problem(`does not take that value: it is an <input type="${element.type}">.`);
    }
    announce(element);
    return "nothing";
  }
  if (isField(element)) element.select();
  else getSelection().selectAllChildren(element);
  return "text";
}

/** The URLs that input to the element would reach: its document's, and with `follows` its link's or form's. */
function reach({ target, follows }) {
  const element = find(target);
  if (isFrame(element) && !target.number && !target.selector) {
    const box = element.getBoundingClientRect();
    const point = target.point && [target.point[0] - box.x, target.point[1] - box.y];
    return { urls: [], frame: numberOf(element), point };
  }
  const link = closest(element, (other) => other.matches("a[href], area[href]"));
  const control = closest(element, (other) => other.matches("button, input"));
  const action = control?.form && (control.getAttribute("formaction") ?? control.form.getAttribute("action"));
  const onward = follows ? [link?.getAttribute("href"), action].filter(Boolean) : [];
  return { urls: [location.href, ...onward.map((url) => URL.parse(url, document.baseURI)?.href ?? "")] };
}

/** The viewport in the page's coordinates, the page's size, and the device's pixels to one of the page's. */
function measure() {
  const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
  const [corner, size] = [
    [scrollX, scrollY],
    [innerWidth, innerHeight],
  ];
  return { corner, size, whole: [scrollWidth, scrollHeight], ratio: devicePixelRatio };
}

Object.assign(kit, { aim, outOfFrame, drawn, choose, prepare, reach, measure });
Object.assign(kit, { focus: (args) => void focus(args), isShown: ({ selector }) => !!select(selector) });
