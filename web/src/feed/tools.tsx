// How each well-known tool's call and result are shown. Arguments come from models, so no shape is relied on.
import {
  Activity,
  FilePen,
  FilePlus,
  FileText,
  Globe,
  type IconNode,
  Image,
  ImagePlus,
  Search,
  SquareTerminal,
  Wrench,
} from "lucide";
import type { ComponentChildren } from "preact";
import { Code } from "../chat/Code";
import { parsed } from "../chat/messages";
import { Diff } from "../ui/Diff";

type Fields = Record<string, unknown>;

interface Tool {
  icon: IconNode;
  summary(args: Fields): string | undefined;
  /** The arguments that `input` shows. The others are listed below it. */
  shows?: string[];
  input?(args: Fields): ComponentChildren;
  /** Falls back on plain text when it gives nothing. */
  output?(text: string, args: Fields): ComponentChildren;
}

const PATH = ["path", "file_path", "filePath"];
const BEFORE = ["oldText", "old_string", "oldString"];
const AFTER = ["newText", "new_string", "newString"];
const IMAGES = ["image", "images", "path", "paths"];
const SHORT_VALUE = 120;

const fieldsOf = (value: unknown): Fields => (value instanceof Object ? (value as Fields) : {});
const listOf = (value: unknown) => (Array.isArray(value) ? value.map(fieldsOf) : []);
const textOf = (args: Fields, ...names: string[]) =>
  names.map((name) => args[name]).find((value) => typeof value === "string");
const joined = (...parts: unknown[]) => parts.filter(Boolean).join(" · ");
const languageOf = (args: Fields) => /[^./\\]*$/.exec(textOf(args, ...PATH)?.slice(-20) ?? "")?.[0] ?? "";

function lineRange({ offset, limit }: Fields) {
  const first = typeof offset === "number" ? offset : 1;
  if (typeof limit === "number") return `lines ${first}–${first + limit - 1}`;
  return first > 1 && `from line ${first}`;
}

const image: Tool = {
  icon: Image,
  summary: (args) => joined(textOf(args, "prompt"), ...IMAGES.flatMap((name) => args[name]).map(imageName)),
  shows: ["prompt"],
  input: (args) => <Prose text={textOf(args, "prompt")} />,
  output: (text) => <Prose text={text} />,
};

const TOOLS = new Map<string, Tool>(
  Object.entries<Tool>({
    read: {
      icon: FileText,
      summary: (args) => joined(textOf(args, ...PATH), lineRange(args)),
      output: (text, args) => (
        <Code title={textOf(args, ...PATH) ?? "File"} language={languageOf(args)} source={text} />
      ),
    },
    write: {
      icon: FilePlus,
      summary: (args) => textOf(args, ...PATH),
      shows: [...PATH, "content"],
      input: (args) => (
        <Code title={textOf(args, ...PATH)} language={languageOf(args)} source={textOf(args, "content") ?? ""} />
      ),
    },
    edit: {
      icon: FilePen,
      summary: (args) => textOf(args, ...PATH),
      shows: [...PATH, ...BEFORE, ...AFTER, "edits"],
      input: (args) =>
        [args, ...listOf(args.edits)]
          .filter((edit) => textOf(edit, ...BEFORE, ...AFTER) !== undefined)
          .map((edit) => (
            <Diff before={textOf(edit, ...BEFORE) ?? ""} after={textOf(edit, ...AFTER) ?? ""} label="The change" />
          )),
    },
    exec: {
      icon: SquareTerminal,
      summary: (args) => textOf(args, "command"),
      shows: ["command", "workdir", "cwd"],
      input: (args) => {
        const [command, folder] = [textOf(args, "command"), textOf(args, "workdir", "cwd")];
        return command && <Code title={folder ? `Command in ${folder}` : "Command"} language="bash" source={command} />;
      },
    },
    process: {
      icon: Activity,
      summary: (args) => joined(textOf(args, "action"), textOf(args, "sessionId")),
      shows: ["data", "text", "literal"],
      input: (args) => {
        const typed = textOf(args, "data", "text", "literal");
        return typed && <Code title="Input" language="" source={typed} />;
      },
    },
    web_search: {
      icon: Search,
      summary: (args) => textOf(args, "query"),
      output: (text) => {
        const answer = parsed(text) ?? {};
        const hits = [...listOf(answer.results), ...listOf(answer.citations)];
        return hits.length > 0 && [<Prose text={textOf(answer, "content")} />, ...hits.map((hit) => <Hit of={hit} />)];
      },
    },
    web_fetch: {
      icon: Globe,
      summary: (args) => textOf(args, "url"),
      shows: ["url"],
      input: (args) => <Address url={textOf(args, "url")} />,
      output: (text) => {
        const page = parsed(text);
        if (!page) return <Prose text={text} />;
        return (
          typeof page.text === "string" && <Hit of={{ ...page, url: page.finalUrl ?? page.url, snippet: page.text }} />
        );
      },
    },
    image,
    view_image: image,
    image_generate: { ...image, icon: ImagePlus, summary: (args) => textOf(args, "prompt", "action") },
  }),
);

const OTHER: Tool = {
  icon: Wrench,
  summary: (args) => joined(...Object.values(args).filter((value) => isShort(value) && typeof value === "string")),
};

const isShort = (value: unknown) =>
  typeof value === "string" ? value.length <= SHORT_VALUE && !value.includes("\n") : !(value instanceof Object);

function imageName(value: unknown) {
  return typeof value === "string" && (value.startsWith("data:") ? "an inline image" : value);
}

export function toolOf(name: string, input: unknown) {
  const { icon, summary } = TOOLS.get(name) ?? OTHER;
  return { icon, summary: summary(fieldsOf(input)) || OTHER.summary(fieldsOf(input)) };
}

export function ToolInput({ name, input }: { name: string; input: unknown }) {
  const tool = TOOLS.get(name) ?? OTHER;
  const args = input instanceof Object ? fieldsOf(input) : { arguments: input };
  const shown = tool.input?.(args);
  const isDrawn = Array.isArray(shown) ? shown.length > 0 : Boolean(shown);
  const rest = Object.entries(args).filter(
    ([field, value]) => value !== null && !(isDrawn && tool.shows?.includes(field)),
  );
  const [short, long] = [rest.filter(([, value]) => isShort(value)), rest.filter(([, value]) => !isShort(value))];
  return (
    <Capped>
      {shown}
      {short.length > 0 && (
        <dl class="event-facts">
          {short.map(([field, value]) => (
            <div>
              <dt>{field}</dt>
              <dd>{String(value)}</dd>
            </div>
          ))}
        </dl>
      )}
      {long.map(([field, value]) =>
        typeof value === "string" ? (
          <Code title={field} language="" source={value} />
        ) : (
          <Json title={field} of={value} />
        ),
      )}
      {!isDrawn && rest.length === 0 && <p class="muted">No arguments.</p>}
    </Capped>
  );
}

export function ToolOutput(props: { name: string; input: unknown; text: string; isError?: boolean }) {
  const { name, input, text, isError } = props;
  if (!text) return null;
  const own = !isError && TOOLS.get(name)?.output?.(text, fieldsOf(input));
  const json = !own && parsed(text);
  return <Capped>{own || (json ? <Json title="Result" of={json} /> : <pre class="quote">{text}</pre>)}</Capped>;
}

function Capped({ children }: { children: ComponentChildren }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard scrolls it
    <div class="event-capped" tabIndex={0}>
      {children}
    </div>
  );
}

function Json({ title, of }: { title: string; of: unknown }) {
  return <Code title={title} language="json" source={JSON.stringify(of, null, 2)} />;
}

function Prose({ text }: { text: string | undefined }) {
  return text ? <p class="event-text">{text}</p> : null;
}

function Address({ url, title = url }: { url: string | undefined; title?: string }) {
  if (!url || !/^https?:\/\//i.test(url)) return <p>{title}</p>;
  return (
    <a href={url} title={url} target="_blank" rel="noopener noreferrer">
      {title}
    </a>
  );
}

/** OpenClaw fences what came from the web with marker lines, which are meant for its model. */
const unfenced = (text: string | undefined) =>
  text?.replace(/<<<(END_)?EXTERNAL_UNTRUSTED_CONTENT[^>\n]*>>>(\nSource: .*\n---)?/g, "").trim();

function Hit({ of }: { of: Fields }) {
  return (
    <div class="event-hit">
      <Address url={textOf(of, "url")} title={unfenced(textOf(of, "title"))} />
      <Prose text={unfenced(textOf(of, "snippet", "description"))} />
    </div>
  );
}
