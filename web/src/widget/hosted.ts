// Runs first in a hosted document, which has no page around it to set its theme or keep its storage.
import { createStorage } from "./web-storage";

const dark = matchMedia("(prefers-color-scheme: dark)");
const root = document.documentElement;
const announce = dispatchEvent.bind(window);

function followSystem() {
  root.dataset.theme = dark.matches ? "dark" : "light";
  announce(new Event("themechange"));
}

followSystem();
dark.addEventListener("change", followSystem);

for (const name of ["localStorage", "sessionStorage"]) {
  const { storage } = createStorage({});
  Reflect.defineProperty(window, name, { get: () => storage, configurable: true });
}
