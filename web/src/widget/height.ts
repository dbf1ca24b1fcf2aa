// Tells the page how tall the content is, without chasing content that is sized by the frame itself (100vh, 100%).

const { setTimeout: later, Math: math } = window;
const AFTER_MUTATION_MS = 50;

export function reportHeight(report: (height: number) => void) {
  const root = document.documentElement;
  let last = { content: 0, width: 0, height: 0 };
  /** The last height that the content took for reasons of its own. */
  let own = 0;
  /** How many changes in a row came together with one of the frame's. */
  let echoes = 0;
  /** How far the content reached past the frame when it last followed it. */
  let overhang = Number.NaN;
  let scheduled = false;

  function measure() {
    scheduled = false;
    const { body } = document;
    if (!body || !window.innerWidth) return;
    const content = math.ceil(math.max(root.getBoundingClientRect().height, body.scrollHeight));
    const now = { content, width: window.innerWidth, height: window.innerHeight };
    const grew = content - last.content;
    const frameGrew = last.height && now.height - last.height;
    const sameWidth = now.width === last.width;
    const followsAgain = !sameWidth && content - now.height === overhang;
    const inStep = frameGrew !== 0 && (followsAgain || math.abs(grew - frameGrew) <= 1);
    last = now;
    if (grew === 0 && frameGrew === 0) return;

    echoes = inStep || (sameWidth && grew * frameGrew > 0) ? echoes + 1 : 0;
    if (echoes === 0) own = content;
    // A first echo may be chance: content that arrived just as the frame changed. Asking for its height finds out.
    const certain = echoes > 1 || (inStep && (!sameWidth || content === now.height));
    if (certain && inStep) overhang = content - now.height;
    report(certain ? own : content);
  }

  // Observers of size rest while a frame is out of sight, and miss what overflows a body of fixed height.
  function measureSoon() {
    if (!scheduled) later(measure, AFTER_MUTATION_MS);
    scheduled = true;
  }

  const sizes = new ResizeObserver(measure);
  const mutations = new MutationObserver(measureSoon);
  addEventListener("resize", measure);
  addEventListener("load", measure);
  addEventListener("DOMContentLoaded", () => {
    sizes.observe(root);
    mutations.observe(root, { childList: true, subtree: true });
    measure();
  });
}
