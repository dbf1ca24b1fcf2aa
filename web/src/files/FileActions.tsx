import { Download, Link } from "lucide";
import { fullUrl, mounted } from "../app/base";
import { IconButton } from "../ui/Button";
import { Copyable } from "../ui/CopyButton";
import { showDialog } from "../ui/Dialog";
import { Time } from "../ui/Time";
import { attempt } from "../ui/toast";
import { download } from "../ui/transfer";
import { call } from "../wire/connection";

export function FileActions({ sessionKey, path }: { sessionKey: string; path: string }) {
  const makeLink = () => call("files.share", { path, agentId: sessionKey.split(":")[1] });
  const save = async () => {
    const { url, filename } = await makeLink();
    download(mounted(url), filename);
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
      <IconButton icon={Download} label="Download" onClick={() => attempt(save())} />
    </>
  );
}

function SharedLink({ name, path }: { name: string; path: string }) {
  return (
    <>
      <strong>{name}</strong>
      <Copyable label={`Copy the link to ${name.toLowerCase()}`} text={fullUrl(path)} />
    </>
  );
}
