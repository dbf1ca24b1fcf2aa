const numbers = new Intl.NumberFormat();

export const counted = (count: number, noun: string) => `${numbers.format(count)} ${noun}${count === 1 ? "" : "s"}`;

/** A title as a name in plain letters, digits and dashes. Unset if it has none of them. */
export const slugOf = (title: string, longest: number) =>
  title
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .match(/[a-z0-9]+/g)
    ?.join("-")
    .slice(0, longest);
