/** With `type: "text"`, its source. */
declare module "*.css" {
  const text: string;
  export default text;
}

declare module "*.html" {
  const text: string;
  export default text;
}

/** The theme and the bridge as HTML, which build.mjs puts in. */
declare const WIDGET_RUNTIME: string;
