import type { LucideIcon } from "lucide-react";
import type { MouseEvent } from "react";
import { keysText } from "./keys";

interface IconButtonProps {
  icon: LucideIcon;
  label: string;
  /** Shown beside the icon. */
  text?: string;
  keys?: string | undefined;
  pressed?: boolean;
  disabled?: boolean;
  onClick: (event: MouseEvent<HTMLButtonElement>) => unknown;
}

export function IconButton(props: IconButtonProps) {
  const { icon: Icon, label, text, keys, pressed, disabled, onClick } = props;
  return (
    <button
      type="button"
      className={text ? "quiet" : "quiet icon"}
      aria-label={label}
      aria-pressed={pressed}
      title={keys ? `${label} (${keysText(keys)})` : label}
      disabled={disabled}
      onClick={onClick}
    >
      <Icon size={15} />
      {text}
    </button>
  );
}
