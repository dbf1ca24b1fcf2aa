const numbers = new Intl.NumberFormat();

export const counted = (count: number, noun: string) => `${numbers.format(count)} ${noun}${count === 1 ? "" : "s"}`;
