import type { ReactNode } from "react";
import { discard, keepMine, recover, reload } from "../editor/document";
import { useEditor } from "../editor/store";

function Bar({ tone, children }: { tone: "error" | "warning"; children: ReactNode }) {
  return (
    <div className={`banner tone-${tone}`} role="alert">
      {children}
    </div>
  );
}

/** Says when the server is gone, the file on disk is not what is shown, or work is at stake. */
export function Banner() {
  const isConnected = useEditor((state) => state.isConnected);
  const snapshot = useEditor((state) => state.snapshot);
  if (!isConnected) {
    return (
      <Bar tone="error">
        <span>
          The editor has stopped. Run <code>tickwise edit</code> again and open the address that it
          prints.
          {snapshot?.hasUnsavedEdits &&
            !snapshot.backupError &&
            " It will offer your unsaved edits."}
        </span>
      </Bar>
    );
  }
  if (!snapshot) return null;
  const { file, outside, recoverable, backupError } = snapshot;
  return (
    <>
      {recoverable !== null && (
        <Bar tone="warning">
          <span>
            An earlier editor left unsaved edits to {file}, last changed{" "}
            {new Date(1000 * recoverable).toLocaleString()}.
          </span>
          <button onClick={() => void recover()}>Restore them</button>
          <button onClick={() => void discard()}>Discard them</button>
        </Bar>
      )}
      {backupError && (
        <Bar tone="warning">
          <span>Unsaved edits will be lost if the editor stops: {backupError}.</span>
        </Bar>
      )}
      {outside && (
        <Bar tone="warning">
          <span>
            {file} has changed on disk, and{" "}
            {outside.error ? `cannot be read: ${outside.error}` : "you have unsaved edits."}
          </span>
          {!outside.error && <button onClick={() => void reload()}>Load the file</button>}
          <button onClick={() => void keepMine()}>Keep my version</button>
        </Bar>
      )}
    </>
  );
}
