import { PanelLeftClose, Plus, Search } from "lucide";
import { InboxLink } from "../inbox/InboxLink";
import { isPaletteOpen, PALETTE_KEYS } from "../palette/open";
import { createSession } from "../sessions/actions";
import { SessionList } from "../sessions/SessionList";
import { IconButton } from "../ui/Button";
import { Icon } from "../ui/Icon";
import { mayEdit } from "../wire/rights";
import { closeSidebar, drawerOpen } from "./chrome";
import { openPages } from "./pages";
import { Link, route } from "./router";
import { chosenTheme, THEMES } from "./theme";

export function Sidebar() {
  const onKeyDown = ({ key }: KeyboardEvent) => key === "Escape" && drawerOpen.value && closeSidebar();
  return (
    <nav class="sidebar" aria-label="Sidebar" onKeyDown={onKeyDown}>
      <div class="sidebar-head">
        <Link href="/" class="brand">
          Pegboard
        </Link>
        <IconButton class="sidebar-button" icon={PanelLeftClose} label="Close the sidebar" onClick={closeSidebar} />
        {mayEdit.value && <IconButton icon={Plus} label="New session" onClick={() => createSession()} />}
      </div>
      <div class="sidebar-top">
        <button
          type="button"
          class="nav-link"
          aria-keyshortcuts="Control+K Meta+K"
          onClick={() => (isPaletteOpen.value = true)}
        >
          <Icon of={Search} />
          <span class="grow">Find anything</span>
          <span class="wide-only" aria-hidden="true">
            <kbd>{PALETTE_KEYS}</kbd>
          </span>
        </button>
        <PageLinks place="top" />
      </div>
      <SessionList />
      <div class="sidebar-foot">
        <PageLinks place="foot" />
        <div class="segmented">
          {THEMES.map(({ mode, icon, label }) => (
            <IconButton
              key={label}
              icon={icon}
              label={label}
              aria-pressed={chosenTheme.value === mode}
              onClick={() => (chosenTheme.value = mode)}
            />
          ))}
        </div>
      </div>
    </nav>
  );
}

function PageLinks({ place }: { place: "top" | "foot" }) {
  return openPages()
    .filter((entry) => entry.place === place)
    .map(({ page, label, icon }) =>
      page === "inbox" ? (
        <InboxLink key={page} />
      ) : (
        <Link key={page} href={`/${page}`} class="nav-link" current={route.value.page === page}>
          <Icon of={icon} /> {label}
        </Link>
      ),
    );
}
