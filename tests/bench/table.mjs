// Figures as Markdown, ready for docs/performance.md.

/** To three digits, or whole from 1,000 up. */
export function figure(value) {
  return value.toLocaleString("en", value < 1000 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });
}

export function printTable(head, rows) {
  const line = (cells) => `| ${cells.join(" | ")} |`;
  console.log(["", line(head), `|${"---|".repeat(head.length)}`, ...rows.map(line)].join("\n"));
}
