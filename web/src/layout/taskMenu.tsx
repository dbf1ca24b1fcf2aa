// Lets a view put items of its own into the task's … menu.
import { type Signal, signal } from "@preact/signals";
import { type ComponentChildren, createContext } from "preact";
import { useContext, useLayoutEffect } from "preact/hooks";

type MenuSlots = Record<"widget" | "board", Signal<ComponentChildren>>;

export const emptySlots = (): MenuSlots => ({ widget: signal(), board: signal() });
export const TaskMenuSlots = createContext(emptySlots());

/** Draws nothing here. While it is mounted, its children are in the menu. */
export function InTaskMenu({ slot, children }: { slot: keyof MenuSlots; children: ComponentChildren }) {
  const items = useContext(TaskMenuSlots)[slot];
  useLayoutEffect(() => {
    items.value = children;
    return () => {
      if (items.peek() === children) items.value = undefined;
    };
  }, [children]);
  return null;
}
