import "./report.css";
import { ArrowUpRight } from "lucide";
import { Icon } from "../ui/Icon";
import { Stats } from "../ui/Stats";
import type { Block, Link, Report as ReportData } from "../wire/types";
import { Chart } from "./Chart";

/** A number with at most a sign, a currency and a short unit. */
const FIGURE = /^[-+−]?\p{Sc}?[-−]?\d[\d,. ]*(%|\p{L}{1,3})?$/u;

export function Report({ report }: { report: ReportData }) {
  return (
    <div class="report">
      {report.blocks.map((block) => (
        <div>
          {"title" in block && block.title && <h3>{block.title}</h3>}
          <Content block={block} />
        </div>
      ))}
    </div>
  );
}

function Content({ block }: { block: Block }) {
  switch (block.type) {
    case "text":
      return <p class="report-text">{block.text}</p>;
    case "metrics":
      return <Stats items={block.items} />;
    case "table":
      return <Table columns={block.columns} rows={block.rows} />;
    case "chart":
      return <Chart points={block.points} style={block.style} title={block.title} />;
    case "links":
      return <Links items={block.items} />;
  }
}

function Table({ columns, rows }: { columns: string[]; rows: string[][] }) {
  const classes = columns.map((_, column) =>
    column > 0 && rows.length > 0 && rows.every((row) => FIGURE.test(row[column] || "0")) ? "figure" : undefined,
  );
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it may scroll, so the keyboard must reach it
    <div class="report-table" tabIndex={0}>
      <table>
        <thead>
          <tr>
            {columns.map((heading, column) => (
              <th scope="col" class={classes[column]}>
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr>
              {row.map((cell, column) => (
                <td class={classes[column]}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Links({ items }: { items: Link[] }) {
  return (
    <ul class="report-links">
      {items.map(({ label, url, detail }) => (
        <li>
          <a class="row" href={url} target="_blank" rel="noopener noreferrer">
            <span class="grow">
              {label}
              {detail && <small>{detail}</small>}
            </span>
            <Icon of={ArrowUpRight} />
          </a>
        </li>
      ))}
    </ul>
  );
}
