/** The build turns each stylesheet that only lazy parts import into a call of this. */
export function adopt(rules: string) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(rules);
  document.adoptedStyleSheets.push(sheet);
}
