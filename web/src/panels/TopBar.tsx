import { Download } from "lucide-react";
import { COMMANDS, itemOf } from "../editor/commands";
import { useSnapshot } from "../editor/store";
import { PlayButton } from "../play/panels";
import { ThemeButton } from "../theme/theme";
import { Brand } from "../ui/Brand";
import { IconButton } from "../ui/IconButton";
import { openMenu } from "../ui/overlays";
import { LayerTabs } from "./LayerTabs";

export function TopBar() {
  const { file, dirty, canUndo, canRedo, controller } = useSnapshot();
  const { undo, redo, search, help, save, svg, png } = COMMANDS;
  return (
    <header className="top-bar">
      <title>{`${dirty ? "• " : ""}${file} – Tickwise`}</title>
      <div className="identity">
        <Brand />
        <h1 className="text">{file}</h1>
        <span className="aside" data-testid="save-state">
          {dirty ? "Edited" : "Saved"}
        </span>
      </div>
      <LayerTabs />
      <div className="actions">
        {!controller && <PlayButton />}
        <IconButton {...itemOf(undo)} disabled={!canUndo} onClick={undo.run} />
        <IconButton {...itemOf(redo)} disabled={!canRedo} onClick={redo.run} />
        <hr />
        <IconButton {...itemOf(search)} onClick={search.run} />
        <IconButton
          icon={Download}
          label="Export"
          onClick={({ currentTarget }) => openMenu(currentTarget, [svg, png].map(itemOf))}
        />
        <ThemeButton />
        <IconButton {...itemOf(help)} onClick={help.run} />
        <button className={dirty ? "primary" : undefined} onClick={save.run}>
          Save
        </button>
      </div>
    </header>
  );
}
