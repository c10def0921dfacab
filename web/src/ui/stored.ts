/** Preferences that live in the browser. Losing them is harmless, so failures are ignored. */

import { useState } from "react";

export function recall<T>(key: string, fallback: T): T {
  try {
    return (JSON.parse(localStorage.getItem(`tickwise:${key}`) ?? "null") as T | null) ?? fallback;
  } catch {
    return fallback;
  }
}

export function remember(key: string, value: unknown): void {
  try {
    localStorage.setItem(`tickwise:${key}`, JSON.stringify(value));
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
