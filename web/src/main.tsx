import { createRoot } from "react-dom/client";
import { startTheme } from "./theme/theme";
import { EditorPage } from "./editor/EditorPage";

const root = document.getElementById("root");
if (root) void startTheme().then(() => createRoot(root).render(<EditorPage />));
