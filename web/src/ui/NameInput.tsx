import { useRef } from "react";
import { classes } from "./classes";
import { markRefused } from "./refusals";

interface NameInputProps {
  name: string;
  label: string;
  className?: string;
  /** Gets null if the name was left as it was. If it rejects, the input stays open. */
  onDone: (name: string | null) => Promise<unknown>;
}

/** Renames something where it stands. */
export function NameInput({ name, label, className, onDone }: NameInputProps) {
  const isDone = useRef(false);
  const finish = (input: HTMLInputElement, typed = input.value.trim()) => {
    if (isDone.current) return;
    isDone.current = true;
    onDone(typed && typed !== name ? typed : null).catch((error: unknown) => {
      isDone.current = false;
      markRefused(input, error);
    });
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
      onChange={({ target }) => target.setCustomValidity("")}
      onBlur={({ target }) => target.validity.valid && finish(target)}
      onKeyDown={({ key, currentTarget, nativeEvent }) => {
        if (key === "Enter" && !nativeEvent.isComposing) finish(currentTarget);
        if (key === "Escape") finish(currentTarget, name);
        if (key === "F2") currentTarget.select();
      }}
    />
  );
}
