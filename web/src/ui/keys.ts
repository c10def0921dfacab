/** Shortcuts are written "Mod+Shift+Z", where Mod is Command on a Mac and Control elsewhere. */

const IS_MAC = navigator.userAgent.includes("Mac");

export function keysText(keys: string): string {
  return keys.replace("Mod", IS_MAC ? "⌘" : "Ctrl").replace("Arrow", "");
}

export function keysOf(event: KeyboardEvent): string {
  // With Alt a Mac types another character, and Shift is part of how a symbol is typed.
  const key = event.altKey && event.code.startsWith("Key") ? event.code.slice(3) : event.key;
  const isSymbol = key.length === 1 && !/\p{L}/u.test(key);
  return [
    (event.ctrlKey || event.metaKey) && "Mod",
    event.altKey && "Alt",
    event.shiftKey && !isSymbol && "Shift",
    key.length === 1 ? key.toUpperCase() : key,
  ]
    .filter(Boolean)
    .join("+");
}

/** Whether the key or the paste belongs to an input. A dropdown has no use for shortcuts with Mod. */
export function isTyping(event: Event): boolean {
  const isPlainKey = event instanceof KeyboardEvent && !event.ctrlKey && !event.metaKey;
  const inputs = `input:not([type=checkbox]), textarea${isPlainKey ? ", select" : ""}`;
  return event.target instanceof Element && event.target.matches(inputs);
}
