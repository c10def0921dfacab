import { useSnapshot } from "../editor/store";
import { Section } from "../inspector/Section";

export function Manifests() {
  const { compiled } = useSnapshot();
  if (!compiled) return <p className="note">The manifests appear once the graph has no errors.</p>;
  return compiled.manifests.map(({ title, rows }) => (
    <Section key={title} title={title}>
      {rows.map(({ name, type, note }) => (
        <div key={name} className="manifest-row">
          <code className="text">{name}</code>
          <span className="type">{type}</span>
          {note && <span className="aside">{note}</span>}
        </div>
      ))}
      {!rows.length && <p className="help">None</p>}
    </Section>
  ));
}
