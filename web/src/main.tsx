import { createRoot } from "react-dom/client";
import { startTheme } from "./theme/theme";
import { EditorPage } from "./editor/EditorPage";
import { DebuggerPage } from "./debugger/DebuggerPage";
import { embeddedSource, servedSource } from "./debugger/source";

function page() {
  const run = document.getElementById("run")?.textContent;
  if (run) return <DebuggerPage source={embeddedSource(run)} />;
  const isDebugger = new URLSearchParams(location.search).has("debug");
  return isDebugger ? <DebuggerPage source={servedSource()} /> : <EditorPage />;
}

const root = document.getElementById("root");
if (root) void startTheme().then(() => createRoot(root).render(page()));
