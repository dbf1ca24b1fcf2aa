import { withCode } from "./withCode";

export function Problem({ message }: { message: string | undefined }) {
  if (!message) return null;
  return (
    <p class="problem" data-tone="danger" role="alert">
      {withCode(message)}
    </p>
  );
}
