import { Moon, Sun } from "lucide-react";
import { create } from "zustand";
import { IconButton } from "../ui/IconButton";
import { recall, remember } from "../ui/stored";
import "@xyflow/react/dist/base.css";
import "./tokens.css";
import "./controls.css";
import "./frame.css";
import "./diagram.css";

type Theme = "light" | "dark";

const system = matchMedia("(prefers-color-scheme: dark)");
const useTheme = create<{ theme: Theme }>(() => ({ theme: "light" }));

function apply(theme: Theme): void {
  document.documentElement.dataset.theme = theme;
  useTheme.setState({ theme });
}

/** Follows the system until the user chooses. Resolves once text can be measured. */
export async function startTheme(): Promise<void> {
  const follow = () => apply(recall<Theme>("theme", system.matches ? "dark" : "light"));
  system.addEventListener("change", follow);
  follow();
  await document.fonts.load("14px Inter");
}

export function ThemeButton() {
  const other = useTheme(({ theme }) => (theme === "dark" ? "light" : "dark"));
  const choose = () => {
    remember("theme", other);
    apply(other);
  };
  return (
    <IconButton
      icon={other === "dark" ? Moon : Sun}
      label={`Use the ${other} theme`}
      onClick={choose}
    />
  );
}
