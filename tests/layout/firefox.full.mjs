// The layout's tests once more, in Firefox.
process.env.TEST_BROWSER = "firefox";
await import("./arrange.test.mjs");
await import("./defaults.full.mjs");
