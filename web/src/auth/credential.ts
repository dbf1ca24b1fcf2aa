// The page's credential: where it comes from, and when it goes.

import { signal } from "@preact/signals";
import { mounted } from "../app/base";
import { stored } from "../app/stored";
import { connectToken } from "../connect/token";
import { attempt } from "../ui/toast";
import { putWelcomeBoard } from "../welcome/welcome";
import { call, connect, disconnect, on, status } from "../wire/connection";
import type { SignedIn } from "../wire/types";

/** A `pasted` token belongs to someone else too, so signing out forgets it without revoking it. */
export const credential = stored<{ token: string; pasted?: boolean }>("credential");
export const signingIn = signal(false);
export const signInProblem = signal<string>();

/** A link's code, spent if the browser turns out not to be signed in already, and voided if it is. */
let spareCode: string | undefined;

const codeIn = (text: string) => /#code=([^&\s]+)/.exec(text)?.[1];

export function resumeSignIn() {
  takeCodeFromAddress();
  addEventListener("hashchange", takeCodeFromAddress);
  on("resync", voidSpareCode);
  credential.subscribe((held) => {
    if (held) return connect(held.token, onRefused);
    disconnect();
    connectToken.value = undefined;
  });
}

export function signInWith(linkOrToken: string) {
  const code = codeIn(linkOrToken);
  signInProblem.value = undefined;
  if (code) redeem(code);
  else credential.value = { token: linkOrToken, pasted: true };
}

export async function signOut() {
  const revoking = credential.value?.pasted ? undefined : call("auth.signOut", {});
  // The gateway may close the socket before it answers. Any other failure leaves the token good, and must be seen.
  await revoking?.catch((error: Error) => {
    if (error.cause) throw error;
  });
  credential.value = undefined;
}

function takeCodeFromAddress() {
  const code = codeIn(location.hash);
  if (!code) return;
  history.replaceState(null, "", location.pathname + location.search);
  if (!credential.value) return void redeem(code);
  spareCode = code;
  if (status.value === "online") voidSpareCode();
}

/** It would otherwise stay good, in a terminal or the browser's history. */
function voidSpareCode() {
  if (spareCode) attempt(call("auth.link.void", { code: spareCode }));
  spareCode = undefined;
}

function onRefused() {
  if (spareCode) redeem(spareCode);
  else if (credential.value?.pasted) signInProblem.value = "The gateway does not accept that token.";
  else signInProblem.value = "This browser's sign-in was revoked. Use a new link.";
  spareCode = undefined;
  credential.value = undefined;
}

async function redeem(code: string) {
  signingIn.value = true;
  try {
    const response = await fetch(mounted("/auth/sign-in"), {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ code }),
    });
    if (!response.ok) throw new Error((await response.json()).error.message);
    const { token, first }: SignedIn = await response.json();
    if (first) {
      const stop = on("resync", () => {
        stop();
        attempt(putWelcomeBoard());
      });
    }
    credential.value = { token };
  } catch (error) {
    signInProblem.value = `Could not sign in. ${(error as Error).message}`;
  }
  signingIn.value = false;
}
