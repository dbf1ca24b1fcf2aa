import { Download, Link } from "lucide";
import { fullUrl, mounted } from "../app/base";
import { IconButton } from "../ui/Button";
import { CopyButton } from "../ui/CopyButton";
import { showDialog } from "../ui/Dialog";
import { Time } from "../ui/Time";
import { attempt } from "../ui/toast";
import { call } from "../wire/connection";

export function FileActions({ sessionKey, path }: { sessionKey: string; path: string }) {
  const makeLink = () => call("files.share", { path, agentId: sessionKey.split(":")[1] });
  const download = async () => {
    const { url, filename } = await makeLink();
    Object.assign(document.createElement("a"), { href: mounted(url), download: filename }).click();
  };
  const share = async () => {
    const { url, viewUrl, filename, expiresAt } = await makeLink();
    showDialog(`Share ${filename}`, () => (
      <>
        <p>
          Whoever opens one of these links first gets the file, with no sign-in. Both then stop working, and at the
          latest at <Time at={expiresAt} />.
        </p>
        <SharedLink name="View" path={viewUrl} />
        <SharedLink name="Download" path={url} />
      </>
    ));
  };
  return (
    <>
      <IconButton icon={Link} label="Share a link" onClick={() => attempt(share())} />
      <IconButton icon={Download} label="Download" onClick={() => attempt(download())} />
    </>
  );
}

function SharedLink({ name, path }: { name: string; path: string }) {
  const link = fullUrl(path);
  return (
    <div class="row shared-link">
      <strong>{name}</strong>
      <code class="quote grow">{link}</code>
      <CopyButton label={`Copy the link to ${name.toLowerCase()}`} text={link} />
    </div>
  );
}
