import { KeyRound } from "lucide";
import { Icon } from "./Icon";
import { withCode } from "./withCode";

/** What a widget or a plugin may do, a sentence each. */
export function Rights({ of, added }: { of: string[]; added?: string[] }) {
  return (
    <ul class="rights">
      {of.map((right) => (
        <li key={right}>
          <Icon of={KeyRound} />
          <p>{withCode(right)}</p>
          {added?.includes(right) && (
            <strong class="badge" data-tone="warn">
              New
            </strong>
          )}
        </li>
      ))}
    </ul>
  );
}
