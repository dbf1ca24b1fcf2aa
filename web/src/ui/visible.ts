/** Characters that are invisible, or that reorder their neighbours. */
const DECEPTIVE = /(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

/** Spells out what could hide in a text that someone must judge. */
export const madeVisible = (text: string) =>
  text.replace(DECEPTIVE, (found) => `\\u{${found.codePointAt(0)?.toString(16)}}`);
