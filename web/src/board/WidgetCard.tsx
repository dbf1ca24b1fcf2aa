import { useSignal } from "@preact/signals";
import { ArrowUpRight, GripVertical } from "lucide";
import { InTaskMenu } from "../layout/taskMenu";
import { IconButton } from "../ui/Button";
import { Icon } from "../ui/Icon";
import { Menu } from "../ui/Menu";
import { mayEdit } from "../wire/rights";
import type { Widget } from "../wire/types";
import type { Arranger } from "./arrange";
import { titleOf, versionOf, type WidgetProps } from "./store";
import { isGated, WidgetBody } from "./WidgetBody";
import { WidgetItems } from "./WidgetMenu";

const presentationOf = (widget: Widget) => (isGated(widget) ? "card" : (widget.presentation ?? "card"));

/** The pixels of a card's height that are not its content's: its header or top padding, and its borders. */
export function chromeHeight(widget: Widget, isLone: boolean) {
  const heights = isLone ? { card: 12, "full-bleed": 2, frameless: 0 } : { card: 42, "full-bleed": 42, frameless: 28 };
  return heights[presentationOf(widget)];
}

interface Props extends WidgetProps {
  arranger: Arranger;
  /** It is the only widget of the tab on show, and as wide as the board. */
  isLone: boolean;
}

export function WidgetCard({ board, widget, arranger, isLone }: Props) {
  const reloads = useSignal(0);
  const title = titleOf(widget);
  const reload = async () => {
    await board.snapshot.refresh();
    await board.makeWayFor(board.widgets.peek().filter(({ name }) => name !== widget.name));
    reloads.value++;
  };
  const items = <WidgetItems board={board} widget={widget} reload={reload} />;
  const isArranged = mayEdit.value && !isLone;
  const move = isArranged ? (event: PointerEvent) => arranger.startMove(event, widget) : undefined;
  return (
    <section class="widget" aria-label={title} data-presentation={presentationOf(widget)} data-lone={isLone}>
      {isLone ? (
        <InTaskMenu slot="widget">
          <p class="menu-heading">{title}</p>
          {items}
        </InTaskMenu>
      ) : (
        <header data-movable={isArranged}>
          <h2 class="truncate" title={title} onPointerDown={move}>
            {title}
          </h2>
          {widget.view?.type === "site" && (
            <a class="button quiet" href={widget.view.url} target="_blank" rel="noopener noreferrer">
              Open website <Icon of={ArrowUpRight} />
            </a>
          )}
          {isArranged && (
            <IconButton
              class="grip"
              icon={GripVertical}
              label={`Move ${title}`}
              aria-description="Drag, or press the arrow keys"
              onPointerDown={move}
              onKeyDown={(event) => arranger.moveByKey(event, widget)}
            />
          )}
          <Menu label={`Options for ${title}`}>{items}</Menu>
        </header>
      )}
      <div class="widget-body">
        <WidgetBody
          isLone={isLone}
          key={`${versionOf(widget)},${reloads.value}`}
          board={board}
          widget={widget}
          reload={reload}
        />
      </div>
      {mayEdit.value && (
        <button
          type="button"
          class="resize"
          aria-label={`Resize ${title}`}
          aria-description="Drag, or press the arrow keys"
          onPointerDown={(event) => arranger.startResize(event, widget)}
          onKeyDown={(event) => arranger.resizeByKey(event, widget)}
        />
      )}
    </section>
  );
}
