/** The graph's intents, signals, context, parameters and events. */

import { editWithLoss } from "../editor/document";
import { useSnapshot } from "../editor/store";
import { Declarations } from "../inspector/Declarations";
import { Row, Section } from "../inspector/Section";
import { KeyField, Select } from "../inspector/inputs";
import { ListItem } from "../inspector/ListItem";
import { Subject } from "../inspector/Subject";
import { EXPRESSION, useWords } from "../inspector/words";
import type { EventRoute } from "../graph/types";
import { TextField } from "../inspector/TextField";

function Route({ route, index, count }: { route: EventRoute; index: number; count: number }) {
  const words = useWords();
  const at = `events.${index}`;
  const into = route.intent === null ? "signal" : "intent";
  const source = route.field ?? route.adapter;
  const loss = source !== null && `A signal carries no value, so "${source}" was removed.`;
  const redirect = (to: string | null) =>
    editWithLoss(loss, [
      "set",
      null,
      at,
      { event: route.event, [to ?? "signal"]: route.intent ?? route.signal },
    ]);
  return (
    <ListItem
      list="events"
      index={index}
      count={count}
      noun="event"
      head={
        <KeyField label="Event" field={`${at}.event`} value={route.event} words={words("event")} />
      }
    >
      <div className="row">
        <Select
          label="What it does"
          field={`${at}.kind`}
          value={into}
          options={["signal", "intent"]}
          onChange={redirect}
        />
        <KeyField
          label={`Its ${into}`}
          field={`${at}.${into}`}
          value={route[into]}
          words={words(into)}
        />
      </div>
      {into === "intent" && (
        <>
          <Row label="Field">
            <KeyField
              label="Payload field"
              field={`${at}.field`}
              value={route.field}
              placeholder="its only field"
            />
          </Row>
          <Row label="Adapter">
            <KeyField
              label="Adapter"
              field={`${at}.adapter`}
              value={route.adapter}
              words={words("adapter")}
              placeholder="none"
            />
          </Row>
        </>
      )}
    </ListItem>
  );
}

export function DataPanel() {
  const { graph } = useSnapshot();
  const words = useWords();
  const { always = [] } = graph;
  const signals = graph.signals.map((name) => ({
    name,
    type: null,
    default: "",
    reduce: null,
    capacity: null,
    up_to: null,
  }));
  return (
    <Subject id={null}>
      <Section title="Graph">
        <KeyField label="Graph name" field="name" value={graph.name} />
      </Section>
      <Declarations
        section="intents"
        noun="intent"
        help="What the game tells an actor."
        list={graph.intents}
      />
      <Declarations
        section="signals"
        noun="signal"
        help="Things that just happened, for one tick."
        list={signals}
      />
      <Declarations
        section="context"
        noun="context field"
        help="What an actor is. Saved and rewound."
        list={graph.context}
      />
      <Declarations
        section="parameters"
        noun="parameter"
        help="Set at spawn and never changed."
        list={graph.parameters}
      />
      <Section title="Events" help="Each raises a signal or feeds an intent.">
        {graph.events.map((route, index) => (
          <Route key={index} route={route} index={index} count={graph.events.length} />
        ))}
        <TextField
          label="Add event"
          isAdder
          words={words("event")}
          edits={(event) => [
            ["append", null, "events", { event, signal: graph.signals[0] ?? event.toLowerCase() }],
          ]}
        />
      </Section>
      <Section title="Always" help="Conditions that exploring tests after every tick.">
        {[...always, ""].map((condition, index) => (
          <TextField
            key={index}
            label={index < always.length ? `Always ${index + 1}` : "Add condition"}
            field={`always.${index}`}
            value={condition}
            isAdder={index === always.length}
            isCode
            words={words(...EXPRESSION)}
            edits={(text) => [["set_item", null, "always", index, text || null]]}
          />
        ))}
      </Section>
    </Subject>
  );
}
