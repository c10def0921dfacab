import { useRef } from "react";
import { classes } from "./classes";

interface NameInputProps {
  name: string;
  label: string;
  className?: string;
  /** Called once, with null if the name was left as it was. */
  onDone: (name: string | null) => void;
}

/** Renames something where it stands. */
export function NameInput({ name, label, className, onDone }: NameInputProps) {
  const isDone = useRef(false);
  const finish = (typed: string) => {
    if (!isDone.current) onDone(typed && typed !== name ? typed : null);
    isDone.current = true;
  };
  return (
    <input
      className={classes("name-input", className)}
      aria-label={label}
      defaultValue={name}
      placeholder="Name"
      spellCheck={false}
      autoFocus
      onFocus={(event) => event.target.select()}
      onBlur={(event) => finish(event.target.value.trim())}
      onKeyDown={({ key, currentTarget, nativeEvent }) => {
        if (key === "Enter" && !nativeEvent.isComposing) finish(currentTarget.value.trim());
        if (key === "Escape") finish(name);
      }}
    />
  );
}
