/** Sets what the gateway put between backticks as code. */
export function withCode(text: string) {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code>{part}</code> : part));
}
