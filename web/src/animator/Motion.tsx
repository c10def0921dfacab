/** What a state plays: nothing, a clip, or a blend tree whose children are motions too. */

import { Plus } from "lucide-react";
import { edit } from "../editor/document";
import { useSnapshot } from "../editor/store";
import { Select } from "../inspector/inputs";
import { Row } from "../inspector/Section";
import { useSubject } from "../inspector/Subject";
import { IconButton } from "../ui/IconButton";
import { BlendSpace } from "./BlendSpace";
import { Choice, Flag, NumberParameter, RemoveButton, useValue, useValues, Value } from "./fields";
import type { Keys, Path } from "./protocol";
import { itemsOf, keysOf, textOf } from "./values";

interface MotionProps {
  path: Path;
  /** Whose motion it is, unless it is the subject's own. */
  of?: string | undefined;
  blank?: string;
}

function Child({ path, of, blend }: { path: Path; of: string; blend: string }) {
  return (
    <div className="item" role="group" aria-label={of}>
      <div className="line">
        <span className="ordinal">{of}</span>
        <RemoveButton path={path} label={of} />
      </div>
      {blend === "direct" ? (
        <NumberParameter label="Weight" of={of} path={[...path, "weight"]} />
      ) : (
        <Value label="At" of={of} path={[...path, "at"]} />
      )}
      <Motion path={path} of={of} />
      <Value label="Speed" of={of} path={[...path, "speed"]} placeholder="1" />
      <Value label="Offset" of={of} path={[...path, "offset"]} placeholder="0" />
    </div>
  );
}

function Tree({ tree, path, of }: MotionProps & { tree: Keys }) {
  const [subject, blend] = [useSubject(), textOf(tree.blend)];
  const by = [...path, "by"];
  return (
    <>
      {blend === "direct" ? (
        <Flag label="Weights sum to 1" of={of} path={[...path, "normalize"]} />
      ) : (
        <>
          {blend === "1d" ? (
            <NumberParameter label="By" of={of} path={by} />
          ) : (
            ["X", "Y"].map((axis, index) => (
              <NumberParameter key={axis} label={axis} of={of} path={[...by, index]} />
            ))
          )}
          <BlendSpace tree={tree} path={path} />
        </>
      )}
      {itemsOf(tree.children).map((_, index) => (
        <Child
          key={index}
          path={[...path, "children", index]}
          of={`child ${index + 1}${of ? ` of ${of}` : ""}`}
          blend={blend}
        />
      ))}
      <IconButton
        icon={Plus}
        label={of ? `Add child to ${of}` : "Add child"}
        text="Add child"
        onClick={() => edit(["add_child", subject, path])}
      />
    </>
  );
}

export function Motion({ path, of, blank = "nothing" }: MotionProps) {
  const [subject, keys, { clips }] = [useSubject(), keysOf(useValue(path)), useValues()];
  const kind = textOf(keys.blend) || (keys.clip ? "clip" : null);
  return (
    <>
      <Row label="Plays">
        <Select
          label={of ? `Motion of ${of}` : "Motion"}
          field={[...path, "blend"].join(".")}
          value={kind}
          options={["clip", ...(useSnapshot().choices.blend ?? [])]}
          blank={blank}
          onChange={(next) => edit(["set_motion", subject, path, next])}
        />
      </Row>
      {keys.clip && (
        <Choice
          label="Clip"
          of={of}
          path={[...path, "clip"]}
          options={clips.map(({ name }) => name)}
        />
      )}
      {keys.blend && <Tree tree={keys} path={path} of={of} />}
    </>
  );
}
