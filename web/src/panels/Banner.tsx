import { keepMine, reload } from "../editor/document";
import { useEditor } from "../editor/store";

/** Says when the server is gone, or the file on disk is not what is shown. */
export function Banner() {
  const isConnected = useEditor((state) => state.isConnected);
  const snapshot = useEditor((state) => state.snapshot);
  if (!isConnected) {
    return (
      <div className="banner tone-error" role="alert">
        <span>
          The editor has stopped. Run <code>tickwise edit</code> again and open the address that it
          prints.
        </span>
      </div>
    );
  }
  if (!snapshot?.outside) return null;
  const { error } = snapshot.outside;
  return (
    <div className="banner tone-warning" role="alert">
      <span>
        {snapshot.file} has changed on disk, and{" "}
        {error ? `cannot be read: ${error}` : "you have unsaved edits."}
      </span>
      {!error && <button onClick={() => void reload()}>Load the file</button>}
      <button onClick={() => void keepMine()}>Keep my version</button>
    </div>
  );
}
