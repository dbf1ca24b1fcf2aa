// Marks what was searched for wherever it is drawn, without touching the elements.
const NAME = "match";
const MOST_MARKED = 500;

export function markMatches(root: Element | null, search?: string) {
  const words = search?.match(/[\p{L}\p{N}\p{M}]+/gu);
  if (!root) return void CSS.highlights?.delete(NAME);
  if (!words || !CSS.highlights) return;
  const pattern = new RegExp(`(?<![a-z\\d])(${words.join("|")})(?![a-z\\d])`, "giu");
  const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const ranges = [];
  while (ranges.length < MOST_MARKED && texts.nextNode()) {
    const node = texts.currentNode;
    for (const { 0: word, index } of (node.nodeValue ?? "").matchAll(pattern)) {
      const ends = { startContainer: node, startOffset: index, endContainer: node, endOffset: index + word.length };
      ranges.push(new StaticRange(ends));
    }
  }
  CSS.highlights.set(NAME, new Highlight(...ranges.slice(0, MOST_MARKED)));
}
