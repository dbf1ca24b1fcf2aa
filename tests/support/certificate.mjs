import { execFileSync } from "node:child_process";

/** A new self-signed certificate for this machine and `site.test`, as `{key, cert}` in PEM. */
export function selfSigned(days = 30) {
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=site.test -keyout - -out -";
  const names = "subjectAltName=DNS:site.test,DNS:localhost,IP:127.0.0.1";
  const pem = execFileSync("openssl", [...request.split(" "), "-addext", names, "-days", `${days}`], {
    stdio: "pipe",
  }).toString();
  const [key, cert] = pem.split(/(?=-----BEGIN CERTIFICATE)/);
  return { key, cert };
}
