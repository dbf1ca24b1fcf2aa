/** Moves the focus among `items` for the two arrow keys given, Home and End. Returns the item that took it. */
export function roveFocus<Item extends HTMLElement>(
  event: KeyboardEvent,
  items: Item[],
  previous: string,
  next: string,
) {
  const here = items.indexOf(document.activeElement as Item);
  const index = { [previous]: here - 1, [next]: (here + 1) % items.length, Home: 0, End: -1 }[event.key];
  if (index === undefined) return;
  event.preventDefault();
  const item = items.at(index);
  item?.focus();
  return item;
}
