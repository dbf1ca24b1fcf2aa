import { Scope } from "../scope";
import type { Surface } from "../surface";
import { Node } from "./node";

/** The agent's own accent, with black or white on it, whichever is easier to read. */
function accent(color: string) {
  const [red = 0, green = 0, blue = 0] = [1, 3, 5].map((at) => Number.parseInt(color.slice(at, at + 2), 16));
  return { "--accent-fill": color, "--accent-fg": 0.299 * red + 0.587 * green + 0.114 * blue > 140 ? "#000" : "#fff" };
}

export function SurfaceView({ surface }: { surface: Surface }) {
  const color = surface.theme?.primaryColor;
  const scope = new Scope(surface);
  return (
    <section class="a2-surface" style={color ? accent(color) : undefined}>
      {surface.drawing.roots.map((id) => (
        <Node key={id} id={id} scope={scope} />
      ))}
    </section>
  );
}
