// A stock Firefox, driven by Playwright over WebDriver BiDi.
import { firefox } from "playwright-core";

const PREFERENCES = {
  // Every name leads to this machine.
  "network.dns.native-is-localhost": true,
  "network.proxy.type": 0,
  // The tests listen on loopback, which WebRTC would otherwise skip.
  "media.peerconnection.ice.loopback": true,
  "media.navigator.permission.disabled": true,
  "media.peerconnection.ice.obfuscate_host_addresses": false,
  // Automation switches speculative connections off, which would hide a way out of the sandbox.
  "network.http.speculative-parallel-limit": 20,
  "ui.prefersReducedMotion": 1,
};

/** The extended support release lacks this command, which Playwright sends for every new context. */
const UNKNOWN_COMMAND = "emulation.setMediaFeaturesOverride";

/** Its pages are always light, with reduced motion. */
export async function launchFirefox(executablePath) {
  const browser = await firefox.launch({ channel: "moz-firefox", executablePath, firefoxUserPrefs: PREFERENCES });
  const session = browser._connection.toImpl(browser)._browserSession;
  const send = session.send.bind(session);
  session.send = async (method, params) => (method === UNKNOWN_COMMAND ? {} : send(method, params));
  return browser;
}
