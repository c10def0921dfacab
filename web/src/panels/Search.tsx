import { MoveRight, Square } from "lucide-react";
import { useId, useState, type KeyboardEvent } from "react";
import { editor, goTo, layerOf, selectedStates } from "../editor/store";
import { captionText, stateCaptions, transitionCaption, transitionTitle } from "../graph/describe";
import { closeDialog, type MenuItem } from "../ui/overlays";

const MAX_SHOWN = 60;

interface Entry extends MenuItem {
  detail: string;
}

/** Every state and transition of every layer. */
export function everything(): Entry[] {
  return (editor().snapshot?.graph.layers ?? []).flatMap((layer) => [
    ...layer.states.map((state) => ({
      label: state.path,
      detail: [...stateCaptions(state).map(captionText), layer.name].join(" · "),
      icon: Square,
      run: () => goTo(state.id),
    })),
    ...layer.transitions.map((transition) => ({
      label: transitionTitle(transition),
      detail: `${captionText(transitionCaption(transition))} · ${layer.name}`,
      icon: MoveRight,
      run: () => goTo(transition.id),
    })),
  ]);
}

/** Where a transition of the current layer might go. */
export function targets(choose: (target: string) => unknown): Entry[] {
  const layer = layerOf(editor());
  const words = ["tree", "animator"].includes(layer?.kind ?? "")
    ? (editor().snapshot?.choices.to ?? [])
    : [];
  return [
    ...(layer?.states ?? []).map(({ id, path }) => ({
      label: path,
      detail: "",
      icon: Square,
      run: () => choose(id),
    })),
    ...words.map((word) => ({ label: word, detail: "", icon: MoveRight, run: () => choose(word) })),
  ];
}

/** The states that could hold the selected ones, and the top of the layer. */
export function parents(choose: (parent: string | null) => unknown): Entry[] {
  const paths = selectedStates().map(({ path }) => `${path}.`);
  const free = (layerOf(editor())?.states ?? []).filter(
    ({ path }) => !paths.some((moved) => `${path}.`.startsWith(moved)),
  );
  return [{ id: null, path: "The top of the layer" }, ...free].map(({ id, path }) => ({
    label: path,
    detail: "",
    icon: Square,
    run: () => choose(id),
  }));
}

/** Those that have every word: first by their whole last name, then by label, then by detail. */
function matching(entries: Entry[], query: string): Entry[] {
  const wanted = query.trim().toLowerCase();
  const has = (text: string) =>
    wanted.split(/\s+/).every((word) => text.toLowerCase().includes(word));
  const rank = ({ label }: Entry) =>
    `.${label.toLowerCase()}`.endsWith(`.${wanted}`) ? 0 : has(label) ? 1 : 2;
  return entries
    .filter(({ label, detail }) => has(`${label} ${detail}`))
    .sort((a, b) => rank(a) - rank(b));
}

export function Search({ entries, placeholder }: { entries: Entry[]; placeholder: string }) {
  const [query, setQuery] = useState("");
  const [active, setActive] = useState(0);
  const list = useId();
  const found = matching(entries, query).slice(0, MAX_SHOWN);
  const choose = (entry: Entry | undefined) => {
    if (!entry) return;
    closeDialog();
    entry.run();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Enter") choose(found[active]);
    else if (event.key === "ArrowDown") setActive(Math.min(active + 1, found.length - 1));
    else if (event.key === "ArrowUp") setActive(Math.max(active - 1, 0));
    else return;
    event.preventDefault();
  };
  return (
    <div className="search">
      <input
        data-focus
        role="combobox"
        aria-expanded
        aria-controls={list}
        aria-activedescendant={found[active] && `${list}${active}`}
        aria-label={placeholder}
        placeholder={placeholder}
        spellCheck={false}
        value={query}
        onKeyDown={onKeyDown}
        onChange={({ target }) => {
          setQuery(target.value);
          setActive(0);
        }}
      />
      <ul className="options" role="listbox" id={list} aria-label="Matches">
        {found.map((entry, index) => (
          <li
            key={index}
            id={`${list}${index}`}
            role="option"
            aria-selected={index === active}
            ref={(row) => {
              if (index === active) row?.scrollIntoView({ block: "nearest" });
            }}
            onClick={() => choose(entry)}
          >
            {entry.icon && <entry.icon size={14} />}
            <span className="text">{entry.label}</span>
            <span className="aside">{entry.detail}</span>
          </li>
        ))}
      </ul>
      {!found.length && <p className="note">Nothing matches.</p>}
    </div>
  );
}
