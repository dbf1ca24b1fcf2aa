// The tour of pages and dialogs at both widths and in both themes.
import { test } from "node:test";
import { setLayoutStage } from "./stage.mjs";
import { PHONE, tour } from "./tour.mjs";

const stage = setLayoutStage();
const LOOKS = {
  "light desktop": {},
  "dark desktop": { colorScheme: "dark" },
  "light phone": PHONE,
  "dark phone": { ...PHONE, colorScheme: "dark" },
};

for (const [look, options] of Object.entries(LOOKS)) {
  test(`no page or dialog has a serious finding or overflows, on a ${look}`, (t) => tour(t, stage, look, options));
}
