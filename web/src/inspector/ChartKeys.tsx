/** The inputs that only a chart has. */

import { edit } from "../editor/document";
import type { Edit, Term } from "../editor/protocol";
import type { LayerView, StateView } from "../graph/types";
import { Names, Select } from "./inputs";
import { Row, Section } from "./Section";
import { termsOf, useWords } from "./words";

/** By the name of each type of state: the key that makes one, and its value. */
const TYPES: Record<string, [key: string, value: string | true]> = {
  parallel: ["parallel", true],
  final: ["final", true],
  "shallow history": ["history", "shallow"],
  "deep history": ["history", "deep"],
};

function typeOf({ parallel, final, history }: StateView): string | null {
  if (history) return `${history} history`;
  return parallel ? "parallel" : final ? "final" : null;
}

/** An event needs no declaration, so those that the chart names already are offered too. */
export function useTriggers(layer: LayerView): Term[] {
  const declared = useWords()("signal", "event");
  const named = [
    ...layer.transitions.flatMap(({ on }) => on),
    ...layer.states.flatMap(({ defer }) => defer),
  ];
  const events = [...new Set(named)].filter(
    (name) => name !== "completed" && !declared.some((term) => term.name === name),
  );
  return [...declared, ...termsOf(events, "event")];
}

/** Of the layer, or of `state`. A history's default lies inside its parent. */
export function Initials({ layer, state }: { layer: LayerView; state?: StateView }) {
  const scope = state?.history ? layer.states.find(({ id }) => id === state.parent) : state;
  const inside = layer.states.filter(({ path }) => !scope || path.startsWith(`${scope.path}.`));
  const label = state?.history ? "Default" : "Starts in";
  return (
    <Row label={label}>
      <Names
        label={label}
        field="initial"
        names={(state ?? layer).initials}
        words={termsOf(
          inside.map(({ path }) => path),
          "state",
        )}
        placeholder={state?.history ? "where its parent starts" : "its first state"}
      />
    </Row>
  );
}

export function ChartKeys({ layer, state }: { layer: LayerView; state: StateView }) {
  const triggers = useTriggers(layer);
  const type = typeOf(state);
  const choose = (next: string | null) => {
    const [key, value] = TYPES[next ?? ""] ?? [];
    return edit(
      ...["parallel", "final", "history"].map((each): Edit => [
        "set",
        state.id,
        each,
        each === key ? (value ?? null) : null,
      ]),
    );
  };
  return (
    <Section title="Chart">
      <Row label="Type">
        <Select
          label="Type"
          field={TYPES[type ?? ""]?.[0] ?? "parallel"}
          value={type}
          options={Object.keys(TYPES)}
          blank="ordinary"
          onChange={choose}
        />
      </Row>
      {(state.history !== null || (state.children.length > 0 && !state.parallel)) && (
        <Initials layer={layer} state={state} />
      )}
      {state.history === null && (
        <Row label="Defer">
          <Names
            label="Defer"
            field="defer"
            names={state.defer}
            words={triggers}
            placeholder="no event"
          />
        </Row>
      )}
    </Section>
  );
}
