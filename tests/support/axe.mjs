import assert from "node:assert/strict";
import axe from "axe-core";

const GRAVE = ["serious", "critical"];

/** Fails on any serious finding of axe in what the page shows now. What widgets draw in their frames is not checked. */
export async function assertAccessible(page, name = page.url()) {
  await page.evaluate(`window.axe || (() => { ${axe.source} })(); undefined`);
  const violations = await page.evaluate(async () => {
    // Colours are measured wrongly while something fades in.
    const finite = document.getAnimations().filter(({ effect }) => effect.getTiming().iterations !== Infinity);
    await Promise.allSettled(finite.map(({ finished }) => finished));
    return (await window.axe.run({ iframes: false, resultTypes: ["violations"] })).violations;
  });
  const findings = violations
    .filter(({ impact }) => GRAVE.includes(impact))
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`));
  assert.deepEqual(findings, [], `${name} has serious accessibility findings:\n${findings.join("\n\n")}`);
}
