import "./app.css";
import { type FunctionComponent, h } from "preact";
import { Approvals } from "../approvals/Approvals";
import { credential, signingIn } from "../auth/credential";
import { SignIn } from "../auth/SignIn";
import { isPaletteOpen } from "../palette/open";
import { RetainedSessions } from "../sessions/RetainedSessions";
import { Button } from "../ui/Button";
import { Dialogs } from "../ui/Dialog";
import { lazy } from "../ui/lazy";
import { Toasts } from "../ui/toast";
import { ConnectionBanner } from "./ConnectionBanner";
import { closeSidebar, drawerOpen, sidebarHidden } from "./chrome";
import { useOpenRoute } from "./landing";
import type { PageName } from "./pages";
import { type PageRoute, route } from "./router";
import { Sidebar } from "./Sidebar";

const Palette = lazy(async () => (await import("../palette/Palette")).Palette);
const PAGE_VIEWS: Record<PageName, FunctionComponent<PageRoute>> = {
  dashboards: lazy(async () => (await import("../gallery/GalleryPage")).GalleryPage),
  agents: lazy(async () => (await import("../agents/AgentsPage")).AgentsPage),
  activity: lazy(async () => (await import("../feed/FeedPage")).FeedPage),
  inbox: lazy(async () => (await import("../inbox/InboxPage")).InboxPage),
  schedules: lazy(async () => (await import("../schedules/SchedulesPage")).SchedulesPage),
  usage: lazy(async () => (await import("../usage/UsagePage")).UsagePage),
  plugins: lazy(async () => (await import("../plugins/PluginsPage")).PluginsPage),
  "mcp-servers": lazy(async () => (await import("../servers/ServersPage")).ServersPage),
  devices: lazy(async () => (await import("../devices/DevicesPage")).DevicesPage),
  people: lazy(async () => (await import("../people/PeoplePage")).PeoplePage),
  audit: lazy(async () => (await import("../people/AuditPage")).AuditPage),
  settings: lazy(async () => (await import("../settings/SettingsPage")).SettingsPage),
};

export function App() {
  useOpenRoute();
  if (!credential.value) return signingIn.value ? null : <SignIn />;
  const here = route.value;
  return (
    <div class="app" data-sidebar={!sidebarHidden.value} data-drawer={drawerOpen.value}>
      <Button class="skip" onClick={() => document.querySelector("main")?.focus()}>
        Skip the sidebar
      </Button>
      <Sidebar />
      <button type="button" class="scrim" aria-label="Back to the page" onClick={closeSidebar} />
      <main tabIndex={-1} inert={drawerOpen.value}>
        <ConnectionBanner />
        {here.page !== "inbox" && <Approvals />}
        <div class="pages">
          <RetainedSessions key={credential.value.token} />
          {here.page !== "session" && h(PAGE_VIEWS[here.page], here)}
        </div>
      </main>
      {isPaletteOpen.value && <Palette />}
      <Dialogs />
      <Toasts />
    </div>
  );
}
