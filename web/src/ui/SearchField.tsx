import { type IconNode, Search } from "lucide";
import { Icon } from "./Icon";

const LONGEST_SEARCH = 200;

interface Props {
  label: string;
  placeholder: string;
  icon?: IconNode;
  value: string;
  onInput(text: string): void;
}

export function SearchField({ label, placeholder, icon = Search, value, onInput }: Props) {
  return (
    <label class="search-field row">
      <Icon of={icon} />
      <input
        type="search"
        class="grow"
        aria-label={label}
        placeholder={placeholder}
        maxLength={LONGEST_SEARCH}
        value={value}
        onInput={(event) => onInput(event.currentTarget.value)}
      />
    </label>
  );
}
