import { keysText } from "../ui/keys";
import type { MenuItem } from "../ui/overlays";

const GESTURES = [
  { label: "Add a state here", keys: "Double-click" },
  { label: "Select an area", keys: "Shift+drag" },
  { label: "Add to the selection", keys: "Shift+click" },
  { label: "Move the selection", keys: "← ↑ → ↓" },
];

export function Shortcuts({ items }: { items: MenuItem[] }) {
  return (
    <>
      <dl className="shortcuts">
        {[...items, ...GESTURES].map(
          ({ label, keys }) =>
            keys && (
              <div key={label}>
                <dt>{label}</dt>
                <dd>
                  <kbd>{keysText(keys)}</kbd>
                </dd>
              </div>
            ),
        )}
      </dl>
      <a href="THIRD-PARTY-NOTICES.txt" target="_blank" rel="noreferrer">
        Third-party notices
      </a>
    </>
  );
}
