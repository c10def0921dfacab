import { useEffect, useState } from "react";
import { channel } from "../editor/document";
import { notify, openDialog } from "../ui/overlays";

function Stub({ kind }: { kind: string }) {
  const [name, setName] = useState(`My${kind.charAt(0).toUpperCase()}${kind.slice(1)}`);
  const [answer, setAnswer] = useState({ source: "", error: "" });
  useEffect(() => {
    channel.request<string>("stub", { kind, name }).then(
      (source) => setAnswer({ source, error: "" }),
      (error: unknown) =>
        setAnswer({ source: "", error: error instanceof Error ? error.message : "" }),
    );
  }, [kind, name]);
  const copy = () =>
    navigator.clipboard.writeText(answer.source).then(
      () => notify("Copied", "taken"),
      () => notify("The browser would not copy it. Select the text and copy that."),
    );
  return (
    <div className="stack">
      <p>Paste this into your logic file. It appears in the list once you save that file.</p>
      <input
        data-focus
        aria-label="Class name"
        value={name}
        onChange={({ target }) => setName(target.value)}
      />
      {answer.error ? (
        <p className="complaint tone-error">{answer.error}</p>
      ) : (
        <pre>{answer.source}</pre>
      )}
      <div className="answers">
        <button className="primary" disabled={!answer.source} onClick={() => void copy()}>
          Copy
        </button>
      </div>
    </div>
  );
}

export function offerStub(kind: string): void {
  openDialog(`New ${kind} type`, <Stub kind={kind} />);
}
