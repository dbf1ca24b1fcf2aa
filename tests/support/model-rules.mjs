// What the real model APIs answer with a 400. Each rule returns its complaint, or nothing.

const PLAIN = /^[\w-]{1,64}$/;

function subschemas(schema) {
  const { properties, $defs, items, anyOf = [], oneOf = [], allOf = [] } = schema;
  const inner = [...Object.values({ ...properties, ...$defs }), ...anyOf, ...oneOf, ...allOf, items ?? []].flat();
  return [schema, ...inner.flatMap(subschemas)];
}

function topOfSchema(schema) {
  const keyword = ["oneOf", "anyOf", "allOf"].find((keyword) => keyword in schema);
  return keyword && `a tool's schema cannot have ${keyword} at the top level`;
}

function openaiSchema(schema) {
  if (!schema.properties) return "object schema missing properties";
  const isBareArray = ({ type, items }) => [type].flat().includes("array") && !items;
  return topOfSchema(schema) ?? (subschemas(schema).some(isBareArray) && "array schema missing items");
}

function names({ tools, messages }) {
  const used = [...tools, ...messages.flatMap(({ calls }) => calls.map(({ name }) => name))];
  return used.filter((name) => !PLAIN.test(name)).map((name) => `"${name}" does not match the pattern for a name`);
}

/** Replies that follow one another count as one, except in Chat Completions. */
function pairing({ api, messages }) {
  let open = 0;
  for (const [at, { role, calls }] of messages.entries()) {
    const goesOn = api !== "openai" && role === "assistant" && messages[at - 1]?.role === role;
    if (role !== "tool" && open > 0 && !goesOn) return "a tool call must be followed by its result";
    open += role === "tool" ? -1 : calls.length;
    if (open < 0) return "a tool's result must follow its call";
  }
  return open > 0 && "a tool call must be followed by its result";
}

const RULES = {
  openai: ({ model, tools = [], messages }) => [
    ...tools.map((tool) => openaiSchema(tool.function.parameters)),
    /^gpt-/.test(model) && messages.some(({ tool_call_id }) => tool_call_id?.length > 40) && "a call's id is too long",
  ],
  "openai-responses": ({ tools = [] }) => tools.map(({ parameters }) => parameters && openaiSchema(parameters)),
  anthropic({ tools = [], messages, thinking, max_tokens }) {
    const blocks = messages.flatMap(({ content }) => (Array.isArray(content) ? content : { text: content }));
    return [
      ...tools.map(({ input_schema = {} }) => topOfSchema(input_schema)),
      thinking?.budget_tokens >= max_tokens && "max_tokens must be greater than thinking.budget_tokens",
      blocks.some(({ text }) => text?.trim() === "") && "text content blocks must be non-empty",
      blocks.some(({ id = "none" }) => !/^[\w-]+$/.test(id)) && "a call's id does not match the pattern",
      blocks.filter((block) => block.cache_control).length > 3 && "too many blocks have cache_control",
    ];
  },
  gemini: ({ contents }) => [contents.some(({ parts }) => !parts.length) && "contents.parts must not be empty"],
  ollama: ({ tools = [], think = false }) => [
    ![true, false, "low", "medium", "high", "max"].includes(think) && "invalid think value",
    tools.some((tool) => subschemas(tool.function.parameters).includes(true)) && "cannot unmarshal bool",
  ],
};

/** Why the provider would refuse this request, if it would. */
export function objection(request) {
  return [...names(request), pairing(request), ...RULES[request.api](request.body)].find(Boolean);
}
