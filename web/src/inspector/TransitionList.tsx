import { ArrowUp } from "lucide-react";
import { edit } from "../editor/document";
import { goTo } from "../editor/store";
import { captionText, transitionCaption, transitionTitle } from "../graph/describe";
import type { LayerView, TransitionView } from "../graph/types";
import { IconButton } from "../ui/IconButton";

const MAX_LISTED = 100;

/** Some of a layer's transitions in file order, which breaks ties between them. */
export function TransitionList({ layer, list }: { layer: LayerView; list: TransitionView[] }) {
  return (
    <ul className="transitions">
      {list.slice(0, MAX_LISTED).map((transition, index) => {
        const before = list[index - 1];
        return (
          <li key={transition.id}>
            <button className="quiet" onClick={() => goTo(transition.id)}>
              <span className="text">{transitionTitle(transition)}</span>
              <span className="aside">{captionText(transitionCaption(transition))}</span>
            </button>
            {before && (
              <IconButton
                icon={ArrowUp}
                label="Try earlier"
                onClick={() => edit(["reorder", transition.id, layer.transitions.indexOf(before)])}
              />
            )}
          </li>
        );
      })}
      {list.length > MAX_LISTED && <li className="help">and {list.length - MAX_LISTED} more</li>}
      {!list.length && <li className="help">None</li>}
    </ul>
  );
}
