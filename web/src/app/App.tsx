import "./app.css";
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
import { route } from "./router";
import { Sidebar } from "./Sidebar";

const Palette = lazy(async () => (await import("../palette/Palette")).Palette);
const GalleryPage = lazy(async () => (await import("../gallery/GalleryPage")).GalleryPage);
const AgentsPage = lazy(async () => (await import("../agents/AgentsPage")).AgentsPage);
const FeedPage = lazy(async () => (await import("../feed/FeedPage")).FeedPage);
const PluginsPage = lazy(async () => (await import("../plugins/PluginsPage")).PluginsPage);
const ServersPage = lazy(async () => (await import("../servers/ServersPage")).ServersPage);
const DevicesPage = lazy(async () => (await import("../devices/DevicesPage")).DevicesPage);
const PeoplePage = lazy(async () => (await import("../people/PeoplePage")).PeoplePage);
const AuditPage = lazy(async () => (await import("../people/AuditPage")).AuditPage);
const SettingsPage = lazy(async () => (await import("../settings/SettingsPage")).SettingsPage);
const SchedulesPage = lazy(async () => (await import("../schedules/SchedulesPage")).SchedulesPage);
const UsagePage = lazy(async () => (await import("../usage/UsagePage")).UsagePage);

const InboxPage = lazy(() => import("../inbox/InboxPage").then((module) => module.InboxPage));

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
          {here.page === "dashboards" && <GalleryPage />}
          {here.page === "agents" && <AgentsPage />}
          {here.page === "activity" && <FeedPage sessionKey={here.session} />}
          {here.page === "inbox" && <InboxPage />}
          {here.page === "plugins" && <PluginsPage selected={here.id} />}
          {here.page === "mcp-servers" && <ServersPage />}
          {here.page === "devices" && <DevicesPage />}
          {here.page === "people" && <PeoplePage />}
          {here.page === "audit" && <AuditPage />}
          {here.page === "settings" && <SettingsPage />}
          {here.page === "schedules" && <SchedulesPage />}
          {here.page === "usage" && <UsagePage />}
        </div>
      </main>
      {isPaletteOpen.value && <Palette />}
      <Dialogs />
      <Toasts />
    </div>
  );
}
