// How each model API frames a request, a streamed reply and an error.
// `frames` gives the `start`, the `parts` (one for each chunk, each a frame or a list of them) and the `end`.

const sse = (frame) => `data: ${typeof frame === "string" ? frame : JSON.stringify(frame)}\n\n`;
const blocks = (content) => (typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []));
const textOf = (content) =>
  blocks(content)
    .flatMap((block) => block.text ?? [])
    .join("\n");
const message = (role, text, images = [], calls = []) => ({ role, text, images, calls });
const isSystem = ({ role }) => role === "system" || role === "developer";

function halves(args) {
  const text = typeof args === "string" ? args : JSON.stringify(args);
  return [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];
}

/** OpenAI and Ollama differ only in where a message keeps its images and in how it writes arguments. */
const readChat = (imagesOf, argsOf) => (body) => ({
  model: body.model,
  system: textOf(body.messages.filter(isSystem).flatMap((entry) => blocks(entry.content))),
  tools: (body.tools ?? []).map((tool) => tool.function.name),
  messages: body.messages
    .filter((entry) => !isSystem(entry))
    .map((entry) => {
      const calls = entry.tool_calls?.map((call) => ({
        name: call.function.name,
        args: argsOf(call.function.arguments),
      }));
      return message(entry.role, textOf(entry.content), imagesOf(entry), calls);
    }),
});

const openai = {
  base: "/v1",
  path: /^\/v1\/chat\/completions$/,
  contentType: "text/event-stream",
  encode: sse,
  error: (error) => ({ error: { type: "server_error", code: null, ...error } }),
  read: readChat(
    (entry) => blocks(entry.content).flatMap((part) => part.image_url?.url.split(",")[1] ?? []),
    JSON.parse,
  ),
  frames({ text, thinking, tools, usage, finish }) {
    const head = { id: "chatcmpl-1", object: "chat.completion.chunk", created: 1, model: "mock" };
    const chunk = (delta, finish_reason = null) => ({ ...head, choices: [{ index: 0, delta, finish_reason }] });
    const call = ({ id, name, args }, index) => [
      chunk({ tool_calls: [{ index, id, type: "function", function: { name, arguments: "" } }] }),
      ...halves(args).map((half) => chunk({ tool_calls: [{ index, function: { arguments: half } }] })),
    ];
    const counts = usage && {
      prompt_tokens: usage.input + usage.cacheRead,
      completion_tokens: usage.output,
      total_tokens: usage.input + usage.cacheRead + usage.output,
      prompt_tokens_details: { cached_tokens: usage.cacheRead },
    };
    const reason = { filter: "content_filter" }[finish] ?? finish ?? (tools.length ? "tool_calls" : "stop");
    return {
      start: [chunk({ role: "assistant", content: "" })],
      parts: [
        ...thinking.map((reasoning_content) => chunk({ reasoning_content })),
        ...text.map((content) => chunk({ content })),
        ...tools.map(call),
      ],
      end: [chunk({}, reason), ...(counts ? [{ ...head, choices: [], usage: counts }] : []), "[DONE]"],
    };
  },
};

const responses = {
  base: "/v1",
  path: /^\/v1\/responses$/,
  contentType: "text/event-stream",
  encode: sse,
  error: (error) => ({ type: "error", ...openai.error(error) }),
  read: (body) => ({
    model: body.model,
    system: textOf(body.input.filter(isSystem).flatMap((item) => blocks(item.content))),
    tools: (body.tools ?? []).map((tool) => tool.name),
    messages: body.input.flatMap(({ type, role, content, name, arguments: args, output }) => {
      if (type === "function_call") return message("assistant", "", [], [{ name, args: JSON.parse(args) }]);
      if (type === "function_call_output") return message("tool", output);
      const images = blocks(content).flatMap((part) => part.image_url?.split(",")[1] ?? []);
      return type === "reasoning" || isSystem({ role }) ? [] : message(role, textOf(content), images);
    }),
  }),
  frames({ text, thinking, signature, tools, usage, finish }) {
    const event = (type, fields) => ({ type: `response.${type}`, output_index: 0, ...fields });
    const call = ({ id, name, args }, index) => [
      event("output_item.added", { output_index: index + 1, item: { type: "function_call", call_id: id, name } }),
      ...halves(args).map((delta) => event("function_call_arguments.delta", { output_index: index + 1, delta })),
    ];
    const status = finish ? "incomplete" : "completed";
    const counts = usage && {
      input_tokens: usage.input + usage.cacheRead,
      input_tokens_details: { cached_tokens: usage.cacheRead },
      output_tokens: usage.output,
    };
    const incomplete_details = finish && { reason: finish === "filter" ? "content_filter" : "max_output_tokens" };
    const output = signature ? [{ type: "reasoning", encrypted_content: signature }] : [];
    return {
      start: [event("created")],
      parts: [
        ...thinking.map((delta) => event("reasoning_summary_text.delta", { delta })),
        ...text.map((delta) => event("output_text.delta", { delta })),
        ...tools.map(call),
      ],
      end: [
        event(status, { response: { id: "resp_1", model: "mock", status, incomplete_details, output, usage: counts } }),
      ],
    };
  },
};

const anthropic = {
  base: "/v1",
  path: /^\/v1\/messages(\?|$)/,
  contentType: "text/event-stream",
  encode: (frame) => `event: ${frame.type}\n${sse(frame)}`,
  error: (error) => ({ type: "error", error: { type: "api_error", ...error } }),
  read: (body) => ({
    model: body.model,
    system: textOf(body.system),
    tools: (body.tools ?? []).map((tool) => tool.name),
    messages: body.messages.flatMap(({ role, content }) => {
      const of = (type) => blocks(content).filter((block) => block.type === type);
      if (of("tool_result").length) return of("tool_result").map((result) => message("tool", textOf(result.content)));
      const images = of("image").map((image) => image.source.data);
      const calls = of("tool_use").map(({ name, input }) => ({ name, args: input }));
      return message(role, textOf(content), images, calls);
    }),
  }),
  frames({ text, thinking, signature = "signed", tools, usage, finish }) {
    let count = 0;
    const block = (content_block, deltas) => {
      if (!deltas.length) return [];
      const index = count++;
      const parts = deltas.map((delta) => [{ type: "content_block_delta", index, delta }]);
      parts[0].unshift({ type: "content_block_start", index, content_block });
      parts.at(-1).push({ type: "content_block_stop", index });
      return parts;
    };
    const thoughts = thinking.map((thinking) => ({ type: "thinking_delta", thinking }));
    if (thoughts.length) thoughts.push({ type: "signature_delta", signature });
    const words = text.map((text) => ({ type: "text_delta", text }));
    const input = (args) => halves(args).map((partial_json) => ({ type: "input_json_delta", partial_json }));
    const counts = usage && {
      input_tokens: usage.input,
      cache_read_input_tokens: usage.cacheRead,
      cache_creation_input_tokens: usage.cacheWrite,
      output_tokens: 1,
    };
    const stop_reason =
      { length: "max_tokens", filter: "refusal" }[finish] ?? finish ?? (tools.length ? "tool_use" : "end_turn");
    return {
      start: [
        { type: "message_start", message: { id: "msg_1", role: "assistant", content: [], usage: counts } },
        { type: "ping" },
      ],
      parts: [
        ...block({ type: "thinking", thinking: "", signature: "" }, thoughts),
        ...block({ type: "text", text: "" }, words),
        ...tools.flatMap(({ id, name, args }) => block({ type: "tool_use", id, name, input: {} }, input(args))),
      ],
      end: [
        { type: "message_delta", delta: { stop_reason }, usage: usage && { output_tokens: usage.output } },
        { type: "message_stop" },
      ],
    };
  },
};

const gemini = {
  base: "/v1beta",
  path: /^\/v1beta\/models\/(.+):streamGenerateContent\?alt=sse$/,
  contentType: "text/event-stream",
  encode: (frame) => `data: ${JSON.stringify(frame)}\r\n\r\n`,
  error: (error, code) => ({ error: { code, status: "INTERNAL", ...error } }),
  read: (body, path) => ({
    model: gemini.path.exec(path)[1],
    system: textOf(body.systemInstruction?.parts),
    tools: (body.tools?.[0]?.functionDeclarations ?? []).map((tool) => tool.name),
    messages: body.contents.flatMap(({ role, parts }) => {
      const results = parts.flatMap((part) => part.functionResponse ?? []);
      if (results.length) return results.map((result) => message("tool", result.response.content));
      const images = parts.flatMap((part) => part.inline_data?.data ?? []);
      const calls = parts.flatMap((part) => part.functionCall ?? []).map(({ name, args }) => ({ name, args }));
      return message(role === "model" ? "assistant" : role, textOf(parts), images, calls);
    }),
  }),
  frames({ text, thinking, signature, tools, usage, finish }) {
    const chunk = (part, finishReason) => ({
      candidates: [{ content: { role: "model", parts: [part] }, finishReason }],
    });
    const usageMetadata = usage && {
      promptTokenCount: usage.input + usage.cacheRead,
      cachedContentTokenCount: usage.cacheRead,
      candidatesTokenCount: usage.output,
    };
    // Only the first call carries the signature; with no call, the last part does.
    const call = ({ name, args }, index) =>
      chunk({ functionCall: { name, args }, thoughtSignature: index ? undefined : signature });
    const last = { text: "", thoughtSignature: tools.length ? undefined : signature };
    return {
      start: [],
      parts: [
        ...thinking.map((text) => chunk({ text, thought: true })),
        ...text.map((text) => chunk({ text })),
        ...tools.map(call),
      ],
      end: [{ ...chunk(last, { length: "MAX_TOKENS", filter: "SAFETY" }[finish] ?? finish ?? "STOP"), usageMetadata }],
    };
  },
};

const ollama = {
  base: "",
  path: /^\/api\/chat$/,
  contentType: "application/x-ndjson",
  encode: (frame) => `${JSON.stringify(frame)}\n`,
  error: ({ message }) => ({ error: message }),
  read: readChat(
    (entry) => entry.images,
    (args) => args,
  ),
  frames({ text, thinking, tools, usage, finish }) {
    const chunk = (fields) => ({ model: "mock", message: { role: "assistant", content: "", ...fields }, done: false });
    const counts = usage && {
      prompt_eval_count: usage.input + usage.cacheRead,
      prompt_eval_cached_count: usage.cacheRead,
      eval_count: usage.output,
    };
    return {
      start: [],
      parts: [
        ...thinking.map((thinking) => chunk({ thinking })),
        ...text.map((content) => chunk({ content })),
        ...tools.map(({ name, args }) => chunk({ tool_calls: [{ function: { name, arguments: args } }] })),
      ],
      end: [{ ...chunk(), done: true, done_reason: finish === "length" ? "length" : "stop", ...counts }],
    };
  },
};

export const APIS = { openai, "openai-responses": responses, anthropic, gemini, ollama };
