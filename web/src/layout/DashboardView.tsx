import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { Board } from "../board/Board";
import type { BoardStore } from "../board/store";
import type { ViewProps } from "./views";

/** The board of the task that a view lies in. It is followed even while the Dashboard is closed. */
export const TaskBoard = createContext<BoardStore>(undefined as never);

export function DashboardView({ shown }: ViewProps) {
  return <Board board={useContext(TaskBoard)} shown={shown} />;
}
