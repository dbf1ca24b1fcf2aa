// Many more seeds than the quick tests have time for.
import { testProperties } from "./properties/index.mjs";

testProperties(120);
