/** A controller's parameters and its clips, for the left side. */

import { edit } from "../editor/document";
import { useSnapshot } from "../editor/store";
import { Select } from "../inspector/inputs";
import { Row, Section } from "../inspector/Section";
import { Subject } from "../inspector/Subject";
import { TextField } from "../inspector/TextField";
import { AddName, BareValue, EntryName, Flag, Markers, RemoveButton, useValues } from "./fields";

export function Parameters() {
  return (
    <Subject id={null}>
      <div className="section">
        <Row label="Controller">
          <TextField
            label="Name of the controller"
            field="animator"
            value={useSnapshot().graph.name}
            edits={(name) => [["set", null, ["animator"], name]]}
          />
        </Row>
      </div>
      <Section title="Parameters" help="Set by the game, and read by blends and conditions.">
        {useValues().parameters.map(({ name, type, default: usual }) => (
          <div key={name} className="item" role="group" aria-label={`Parameter ${name}`}>
            <div className="line">
              <EntryName table={["parameters"]} name={name} label={`parameter ${name}`} />
              <RemoveButton path={["parameters", name]} label={`parameter ${name}`} />
            </div>
            <div className="line">
              <Select
                label={`Type of ${name}`}
                field="type"
                value={type}
                onChange={(next) => edit(["set_parameter", name, next ?? type, ""])}
              />
              {type !== "trigger" && (
                <TextField
                  label={`Default of ${name}`}
                  value={usual}
                  isCode
                  edits={(text) => [["set_parameter", name, type, text]]}
                />
              )}
            </div>
          </div>
        ))}
        <AddName label="Add parameter" path={["parameters"]} />
      </Section>
    </Subject>
  );
}

export function Clips() {
  return (
    <Subject id={null}>
      <Section title="Clips" help="A marker's times are durations, or go from 0 to 1.">
        {useValues().clips.map(({ name }) => (
          <div key={name} className="item" role="group" aria-label={`Timing of clip ${name}`}>
            <div className="line">
              <EntryName table={["clips"]} name={name} label={`clip ${name}`} />
              <RemoveButton path={["clips", name]} label={`clip ${name}`} />
            </div>
            <div className="line">
              <BareValue
                label="Length"
                of={name}
                path={["clips", name, "length"]}
                placeholder="Length"
              />
              <Flag label="Loop" of={name} path={["clips", name, "loop"]} />
            </div>
            <Markers path={["clips", name]} of={name} />
          </div>
        ))}
        <AddName label="Add clip" path={["clips"]} />
      </Section>
    </Subject>
  );
}
