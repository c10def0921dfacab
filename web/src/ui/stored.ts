/** Preferences that live in the browser. Losing them is harmless, so failures are ignored. */

import { useState } from "react";

/** A function, since even naming a storage can throw. */
const lasting = () => localStorage;

export function recall<T>(key: string, fallback: T, storage = lasting): T {
  try {
    return (JSON.parse(storage().getItem(`tickwise:${key}`) ?? "null") as T | null) ?? fallback;
  } catch {
    return fallback;
  }
}

export function remember(key: string, value: unknown, storage = lasting): void {
  try {
    storage().setItem(`tickwise:${key}`, JSON.stringify(value));
  } catch {
    // Storage is full or switched off.
  }
}

export function useStored<T>(key: string, fallback: T): [T, (value: T) => void] {
  const [value, setValue] = useState(() => recall(key, fallback));
  const store = (next: T) => {
    setValue(next);
    remember(key, next);
  };
  return [value, store];
}
