import { useGateway } from "../support.mjs";
import { grantProperties } from "./grants.mjs";
import { layoutProperties } from "./layout.mjs";
import { undoProperties } from "./undo.mjs";

/** Tests every property with this many walks. */
export function testProperties(seeds) {
  const shared = useGateway();
  for (const properties of [layoutProperties, grantProperties, undoProperties]) properties(shared, seeds);
}
