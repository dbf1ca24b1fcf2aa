// The sandbox's tests again, in Firefox. Each file's suite has a gateway and a browser of its own.
import { describe } from "node:test";

process.env.TEST_BROWSER = "firefox";
for (const name of ["leaks", "storage", "faults", "charts"]) {
  describe(name, () => import(`./${name}.test.mjs`));
}
