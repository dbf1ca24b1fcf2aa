// The sandbox's tests again, in Firefox. Each file's suite has a gateway and a browser of its own.
import { describe } from "node:test";

process.env.TEST_BROWSER = "firefox";
for (const name of ["leaks.test", "storage.test", "faults.test", "charts.test", "hangs.full"]) {
  describe(name, () => import(`./${name}.mjs`));
}
