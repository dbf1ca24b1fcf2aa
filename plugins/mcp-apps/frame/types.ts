// What the plugin, the bridge and an app hand to this document.

export type Fields = Record<string, unknown>;

export interface Launch {
  run: {
    definition: { name: string; title?: string };
    input: Fields;
    result: Fields;
    origins: Record<string, string[]>;
    /** The view's HTML, deflated, in base64. */
    $packed: string;
  };
  isGranted: boolean;
  version: string;
}

/** One block of MCP content. */
export interface Block {
  type: string;
  text?: string;
  uri?: string;
  name?: string;
  resource?: Resource;
}

export interface Resource {
  uri: string;
  mimeType?: string;
  text?: string;
  blob?: string;
}

declare global {
  const openclaw: {
    prompt: { send(text: string): Promise<unknown> };
    state: { emit(payload: unknown): Promise<unknown> };
    plugin: { send(message: unknown): Promise<unknown> };
  };
}
