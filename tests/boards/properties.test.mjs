// Seeded walks over layout, grants and undo.
import { testProperties } from "./properties/index.mjs";

testProperties(8);
