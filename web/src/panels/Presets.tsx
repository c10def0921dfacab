import { edit } from "../editor/document";
import { update, useSnapshot } from "../editor/store";
import { closeDialog, openDialog } from "../ui/overlays";

async function apply(name: string): Promise<void> {
  closeDialog();
  update({ viewports: {} });
  await edit(["preset", name]);
}

export function Presets() {
  return (
    <div className="answers">
      {useSnapshot().presets.map((name) => (
        <button key={name} onClick={() => void apply(name)}>
          Use the {name} preset
        </button>
      ))}
    </div>
  );
}

export function showPresets(): void {
  const body = (
    <>
      <p>A preset replaces the whole graph. Undo brings yours back.</p>
      <Presets />
    </>
  );
  openDialog("Start from a preset", body);
}
