/** Picks the actor to follow: by population, by state, by key or by fault. */

import { TriangleAlert, X } from "lucide-react";
import type { LayerView } from "../graph/types";
import { Section } from "../inspector/Section";
import { classes } from "../ui/classes";
import { huesOf } from "./hues";
import { totalsOf } from "./marks";
import type { Census, Look, Search } from "./protocol";
import { current, showActor, useDebugger, want } from "./store";
import { countText } from "./text";

function narrow(change: Partial<Search>): void {
  want({ search: { ...current().wanted.search, ...change } });
}

function Counts({ layer, counts, size }: { layer: LayerView; counts: number[]; size: number }) {
  const chosen = useDebugger((state) => state.wanted.search.state);
  const [totals, hues] = [totalsOf(layer, counts), huesOf(layer)];
  return (
    <ul className="counts" aria-label="Actors in each state">
      {layer.states.map(({ id, name, path, children, history }, index) => {
        if (history) return null;
        const total = totals.get(id) ?? 0;
        return (
          <li key={id} className={classes(hues[index], !total && "empty")}>
            <button
              title={`Actors in ${path}`}
              aria-pressed={id === chosen}
              onClick={() => narrow({ state: id === chosen ? null : id })}
            >
              <span
                className={classes("text", children.length > 0 && "parent")}
                style={{ paddingLeft: 10 * (path.split(".").length - 1) }}
              >
                {name}
              </span>
              <span className="share">
                <span style={{ width: `${(100 * total) / (size || 1)}%` }} />
              </span>
              <span className="total">{countText(total)}</span>
            </button>
          </li>
        );
      })}
    </ul>
  );
}

function Actors({ census, layer, place }: { census: Census; layer: LayerView; place: number }) {
  const { search, actor: shown } = useDebugger((state) => state.wanted);
  const layers = useDebugger((state) => state.chart?.layers);
  const inside = layers?.flatMap(({ states }) => states).find(({ id }) => id === search.state);
  return (
    <Section
      title="Actors"
      actions={
        <button
          className={classes("quiet", census.faulted > 0 && "alarming")}
          aria-pressed={search.faulted}
          onClick={() => narrow({ faulted: !search.faulted })}
        >
          <TriangleAlert size={13} />
          {countText(census.faulted)} faulted
        </button>
      }
    >
      <input
        type="search"
        aria-label="Find an actor"
        placeholder="Find by key or id"
        value={search.text}
        onChange={({ target }) => narrow({ text: target.value })}
      />
      {inside && (
        <button className="chip" aria-pressed onClick={() => narrow({ state: null })}>
          <span className="text">in {inside.name}</span>
          <X size={12} />
        </button>
      )}
      <ul className="options actors" role="listbox" aria-label="Actors">
        {census.actors.map(({ ref, name, leaves, faulted }) => (
          <li
            key={ref}
            role="option"
            tabIndex={0}
            aria-selected={ref === shown}
            // The list moves while the game runs, so a row may be gone by the end of a click.
            onPointerDown={() => want({ actor: ref })}
            onKeyDown={({ key }) => key === "Enter" && want({ actor: ref })}
          >
            <span className="text">{name}</span>
            <span className={classes("aside", faulted && "alarming")}>
              {faulted
                ? "faulted"
                : leaves[place]?.map((leaf) => layer.states[leaf]?.name).join(", ")}
            </span>
          </li>
        ))}
      </ul>
      {census.found === 0 && <p className="help">No actor fits.</p>}
      {census.found > census.actors.length && (
        <p className="help">
          The first {census.actors.length} of {countText(census.found)}
        </p>
      )}
    </Section>
  );
}

export function Population({ look, layer }: { look: Look; layer: LayerView }) {
  const place = useDebugger((state) => state.chart?.layers.indexOf(layer) ?? 0);
  const { census, populations, population } = look;
  if (!census) return null;
  return (
    <>
      <Section title="Population">
        <select
          aria-label="Population"
          value={population}
          onChange={({ target }) => showActor(target.value, null)}
        >
          {populations.map(([name, size]) => (
            <option key={name} value={name}>
              {name} ({countText(size)})
            </option>
          ))}
        </select>
        <Counts layer={layer} counts={census.counts[place] ?? []} size={census.size} />
      </Section>
      <Actors census={census} layer={layer} place={place} />
    </>
  );
}
