// Where widgets lie on the grid. Pure functions of their order and sizes.
import type { Widget } from "../wire/types";

export const COLUMNS = 12;
export const MOST_ROWS = 20;
export const GAP = 16;
/** Pixels from the top of one row to the top of the next. */
export const ROW_PITCH = 72;
/** A board narrower than this stacks its widgets. */
export const NARROWEST_GRID = 620;
const LONGEST_STRETCH = 2 * ROW_PITCH;
/** Automatic heights go in steps of this many pixels, so that a small change inside a widget moves nothing. */
const HEIGHT_STEP = 8;

export interface Box {
  name: string;
  /** In columns. */
  w: number;
  /** In pixels, with the gap below it. */
  h: number;
  /** It may grow a little, to end level with its neighbours. */
  elastic: boolean;
  /** While elastic, it also takes the spare columns beside it. */
  widens: boolean;
}

export type Placed = Box & { x: number; y: number };

export const clamp = (value: number, least: number, most: number) => Math.min(most, Math.max(least, value));
export const bottomOf = (placed: Placed[]) => Math.max(0, ...placed.map(({ y, h }) => y + h));
export const heightFor = (pixels: number) =>
  clamp(Math.ceil((pixels + GAP) / HEIGHT_STEP) * HEIGHT_STEP, ROW_PITCH, MOST_ROWS * ROW_PITCH);
/** A report or a plugin's form only gets shorter as it widens. Other content may get taller, and so never settle. */
export const mayWiden = ({ view, contentOwner }: Widget) => view?.type === "report" || contentOwner === "registered";

const columnsOf = ({ x, w }: { x: number; w: number }) => ((1 << w) - 1) << x;

/** The highest free place for a box, and the leftmost of those. */
function placeAmong(placed: Placed[], box: Box): Placed {
  const tops = [...new Set([0, ...placed.map(({ y, h }) => y + h)])].sort((a, b) => a - b);
  for (const y of tops) {
    let taken = 0;
    for (const other of placed) if (other.y < y + box.h && y < other.y + other.h) taken |= columnsOf(other);
    for (let x = 0; x + box.w <= COLUMNS; x++) if (!(taken & columnsOf({ x, w: box.w }))) return { ...box, x, y };
  }
  throw new Error(`${box.name} is wider than the board`);
}

/** Lengthens an elastic box down to `bottom` or to the next box, if that is only a little way or closes a hole. */
function stretch(box: Placed, bottom: number, placed: Placed[], closesHoles = false) {
  if (!box.elastic) return;
  const below = placed.filter((other) => other.y > box.y && columnsOf(other) & columnsOf(box));
  const reach = Math.min(bottom, ...below.map(({ y }) => y)) - box.y;
  if (reach - box.h <= LONGEST_STRETCH || (closesHoles && below.length > 0)) box.h = reach;
}

/** Closes the hole to the right of a box. The board's last row may end early. */
function widen(box: Placed, placed: Placed[]) {
  if (!box.elastic || !box.widens || !placed.some(({ y }) => y >= box.y + box.h)) return;
  const beside = placed.filter(({ x, y, h }) => x > box.x && y < box.y + box.h && box.y < y + h);
  box.w = Math.min(COLUMNS, ...beside.map(({ x }) => x)) - box.x;
}

function add(placed: Placed[], box: Box) {
  const added = placeAmong(placed, box);
  placed.push(added);
  const row = placed.filter(({ y }) => y === added.y);
  for (const peer of row) stretch(peer, bottomOf(row), placed);
}

/** Places each box in turn. Boxes that start level end level where they can, and holes between them are closed. */
export function pack(boxes: Box[]) {
  const placed: Placed[] = [];
  for (const box of boxes) add(placed, box);
  const bottom = bottomOf(placed);
  for (const box of placed) stretch(box, bottom, placed, true);
  for (const box of placed) widen(box, placed);
  return placed;
}

export function moved(boxes: Box[], name: string, position: number) {
  const others = boxes.filter((box) => box.name !== name);
  return others.toSpliced(position, 0, ...boxes.filter((box) => box.name === name));
}

/** Where a box would lie at each position in the order. */
export function landings(boxes: Box[], held: Box) {
  const placed: Placed[] = [];
  const spots = [placeAmong(placed, held)];
  for (const box of boxes.filter(({ name }) => name !== held.name)) {
    add(placed, box);
    spots.push(placeAmong(placed, held));
  }
  return spots;
}
