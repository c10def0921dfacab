/** Menus, questions and notices, which any code may open. A page shows them with `<Overlays />`. */

import { CircleAlert, CircleCheck, X, type LucideIcon } from "lucide-react";
import {
  useEffect,
  useLayoutEffect,
  useRef,
  useState,
  type KeyboardEvent,
  type ReactNode,
} from "react";
import { create } from "zustand";
import type { Point } from "../layout/geometry";
import { IconButton } from "./IconButton";
import { keysText } from "./keys";

export interface MenuItem {
  label: string;
  icon?: LucideIcon;
  keys?: string | undefined;
  disabled?: boolean;
  run: () => unknown;
}

/** A null is a dividing line. */
export type MenuItems = (MenuItem | null)[];

interface Notice {
  text: string;
  tone: "error" | "warning" | "taken";
}

interface OverlayState {
  menu: { at: Point; items: MenuItems } | null;
  dialog: { title: string; body: ReactNode; onClose?: () => void } | null;
  notice: Notice | null;
}

const NOTICE_MS = { error: 9000, warning: 12000, taken: 2000 };
const useOverlays = create<OverlayState>(() => ({ menu: null, dialog: null, notice: null }));

export function openMenu(anchor: Point | Element, items: MenuItems): void {
  const box = anchor instanceof Element ? anchor.getBoundingClientRect() : { ...anchor, height: 0 };
  useOverlays.setState({ menu: { at: { x: box.x, y: box.y + box.height + 2 }, items } });
}

export function notify(text: string, tone: Notice["tone"] = "error"): void {
  useOverlays.setState({ notice: { text, tone } });
}

/** A refusal or a warning is old news once another change has been made. */
export function forgetRefusal(): void {
  if (useOverlays.getState().notice?.tone !== "taken") useOverlays.setState({ notice: null });
}

export function closeDialog(): void {
  const { dialog } = useOverlays.getState();
  useOverlays.setState({ dialog: null });
  dialog?.onClose?.();
}

export function openDialog(title: string, body: ReactNode, onClose?: () => void): void {
  closeDialog();
  useOverlays.setState({ dialog: { title, body, onClose } });
}

export function hasOverlay(): boolean {
  const { menu, dialog } = useOverlays.getState();
  return menu !== null || dialog !== null;
}

/** Resolves to the value of the answer that was chosen, or to undefined. */
export function ask<T>(title: string, text: string, answers: [label: string, value: T][]) {
  return new Promise<T | undefined>((resolve) => {
    const choose = (value: T) => {
      resolve(value);
      closeDialog();
    };
    const body = (
      <>
        <p>{text}</p>
        <div className="answers">
          {answers.map(([label, value], index) => (
            <button key={index} data-focus={index === 0} onClick={() => choose(value)}>
              {label}
            </button>
          ))}
        </div>
      </>
    );
    openDialog(title, body, () => resolve(undefined));
  });
}

/** When an overlay goes, the keyboard goes on from where it was, unless something has taken it. */
function useFocusReturn(): void {
  const [opener] = useState(document.activeElement);
  useEffect(
    () => () => {
      if (document.activeElement === document.body && opener instanceof HTMLElement)
        opener.focus({ preventScroll: true });
    },
    [opener],
  );
}

function Dialog({ title, body }: { title: string; body: ReactNode }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useFocusReturn();
  useLayoutEffect(() => {
    dialog.current?.showModal();
    dialog.current?.querySelector<HTMLElement>("[data-focus=true]")?.focus();
  }, []);
  return (
    <dialog
      ref={dialog}
      aria-label={title}
      onCancel={closeDialog}
      onMouseDown={({ target }) => target === dialog.current && closeDialog()}
    >
      <header>
        <h2>{title}</h2>
        <IconButton icon={X} label="Close" onClick={closeDialog} />
      </header>
      <div className="dialog-body">{body}</div>
    </dialog>
  );
}

function Menu({ at, items }: { at: Point; items: MenuItems }) {
  const menu = useRef<HTMLDivElement>(null);
  useFocusReturn();
  const close = () => useOverlays.setState({ menu: null });
  useLayoutEffect(() => {
    if (!menu.current) return;
    const { offsetWidth, offsetHeight, style } = menu.current;
    style.left = `${Math.min(at.x, innerWidth - offsetWidth - 8)}px`;
    style.top = `${Math.max(8, Math.min(at.y, innerHeight - offsetHeight - 8))}px`;
    menu.current.focus();
  }, [at]);
  const onKeyDown = (event: KeyboardEvent) => {
    const { key, currentTarget } = event;
    const buttons = [...currentTarget.querySelectorAll<HTMLElement>("button:enabled")];
    const current = buttons.findIndex((button) => button === document.activeElement);
    if (key === "ArrowDown") buttons[(current + 1) % buttons.length]?.focus();
    if (key === "ArrowUp") buttons.at(Math.max(current, 0) - 1)?.focus();
    if (key !== "Escape" && key !== "Tab") return;
    event.preventDefault();
    close();
  };
  return (
    <div
      className="veil"
      role="region"
      aria-label="Menu"
      onMouseDown={({ target, currentTarget }) => target === currentTarget && close()}
    >
      <div className="menu" role="menu" ref={menu} tabIndex={-1} onKeyDown={onKeyDown}>
        {items.map((item, index) =>
          item ? (
            <button
              key={index}
              role="menuitem"
              disabled={item.disabled}
              onClick={() => {
                close();
                item.run();
              }}
            >
              {item.icon && <item.icon size={15} />}
              <span className="text">{item.label}</span>
              {item.keys && (
                <span className="aside" aria-hidden>
                  {keysText(item.keys)}
                </span>
              )}
            </button>
          ) : (
            <hr key={index} />
          ),
        )}
      </div>
    </div>
  );
}

function Toast({ notice }: { notice: Notice }) {
  const dismiss = () => useOverlays.setState({ notice: null });
  useEffect(() => {
    const timer = setTimeout(dismiss, NOTICE_MS[notice.tone]);
    return () => clearTimeout(timer);
  }, [notice]);
  const isError = notice.tone === "error";
  return (
    <div className={`toast tone-${notice.tone}`} role={isError ? "alert" : "status"}>
      {notice.tone === "taken" ? <CircleCheck size={16} /> : <CircleAlert size={16} />}
      <span>{notice.text}</span>
      <IconButton icon={X} label="Dismiss" onClick={dismiss} />
    </div>
  );
}

export function Overlays() {
  const { menu, dialog, notice } = useOverlays();
  return (
    <>
      {menu && <Menu {...menu} />}
      {dialog && <Dialog key={dialog.title} title={dialog.title} body={dialog.body} />}
      {notice && <Toast notice={notice} />}
    </>
  );
}
