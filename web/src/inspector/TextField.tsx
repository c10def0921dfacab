/** A text input that is checked while it is typed in, and becomes one edit when it is left. */

import { useEffect, useId, useRef, useState, type KeyboardEvent } from "react";
import { endPreview, preview, submit } from "../editor/document";
import type { Edit, Term } from "../editor/protocol";
import { classes } from "../ui/classes";
import { markRefused } from "../ui/refusals";
import { useLatest } from "../ui/useLatest";
import { complete } from "./completion";
import { Notes, useProblemsAt } from "./Subject";

const PREVIEW_MS = 250;

type Input = HTMLInputElement & HTMLTextAreaElement;

export interface TextFieldProps {
  label: string;
  /** The dotted keys of the value, by which its problems find it. */
  field?: string;
  value?: string;
  placeholder?: string;
  words?: readonly Term[];
  /** It adds to a list, and is empty again afterwards. */
  isAdder?: boolean;
  isCode?: boolean;
  /** It may have several lines. Shift+Enter starts another. */
  isBlock?: boolean;
  edits: (text: string) => Edit[];
}

function useRefusal(typed: string | null, edits: TextFieldProps["edits"]): string | null {
  const [refusal, setRefusal] = useState<{ typed: string; reason: string | null }>();
  const latest = useLatest(edits);
  useEffect(() => {
    if (typed === null) return undefined;
    const check = async () =>
      setRefusal({ typed, reason: await preview(latest.current(typed.trim())) });
    const timer = setTimeout(() => void check(), PREVIEW_MS);
    return () => clearTimeout(timer);
  }, [typed, latest]);
  return refusal?.typed === typed ? refusal.reason : null;
}

export function TextField(props: TextFieldProps) {
  const { label, field, value = "", words = [], isAdder, edits } = props;
  const [typed, setTyped] = useState<string | null>(null);
  /** Shown until the server has answered, so that the old value does not flash back. */
  const [sent, setSent] = useState<string | null>(null);
  /** Null while no completions are wanted. */
  const [caret, setCaret] = useState<number | null>(null);
  const [active, setActive] = useState(-1);
  /** Enter or Escape, while one of them is taking the focus away. */
  const leavingKey = useRef("");
  const list = useId();
  const element = useRef<Input>(null);
  const refusal = useRefusal(isAdder && !typed?.trim() ? null : typed, edits);
  const problems = useProblemsAt(field);
  const text = typed ?? sent ?? value;
  const { stem, offers, accept } = complete(text, caret ?? 0, caret === null ? [] : words);

  const type = (next: string, at: number | null) => {
    element.current?.setCustomValidity("");
    setTyped(next);
    setCaret(at);
    setActive(-1);
  };
  const commit = (input: HTMLInputElement | HTMLTextAreaElement) => {
    input.setCustomValidity("");
    const key = leavingKey.current;
    const final = key === "Escape" ? undefined : typed?.trim();
    leavingKey.current = "";
    setTyped(null);
    setCaret(null);
    if (typed !== null) endPreview();
    if (final === undefined || final === value) return;
    if (!isAdder) setSent(final);
    const keep = (error: unknown) => {
      markRefused(input, error);
      setTyped((newer) => newer ?? final);
      if (key === "Enter" && document.activeElement === document.body) input.focus();
    };
    void submit(...edits(final))
      .catch(keep)
      .finally(() => setSent(null));
  };
  const onKeyDown = (event: KeyboardEvent<HTMLInputElement | HTMLTextAreaElement>) => {
    const { key, currentTarget: input } = event;
    const chosen = offers[key === "Tab" && stem ? Math.max(active, 0) : active];
    if (event.nativeEvent.isComposing) return;
    const movesInBlock =
      key === "Enter" ? event.shiftKey : key.startsWith("Arrow") && !offers.length;
    if (props.isBlock && movesInBlock) return;
    if (key === "ArrowDown") setActive(Math.min(active + 1, offers.length - 1));
    else if (key === "ArrowUp") setActive(Math.max(active - 1, -1));
    else if (chosen && typed !== null && key === "Tab") type(accept(chosen), null);
    else if (chosen && key === "Enter") type(accept(chosen), null);
    else if (key === "Escape" && offers.length && stem) setCaret(null);
    else if (key === "Enter" && isAdder) commit(input);
    else if (key === "Enter" || key === "Escape") {
      leavingKey.current = key;
      input.blur();
    } else return;
    event.preventDefault();
  };

  const severity = refusal ? "error" : problems[0]?.severity;
  const Tag = props.isBlock ? "textarea" : "input";
  return (
    <div className="field">
      <Tag
        {...(props.isBlock && { rows: text.split("\n").length, wrap: "off" })}
        className={classes(
          props.isCode && "code",
          isAdder && "adder",
          severity && `faulty tone-${severity}`,
        )}
        aria-label={label}
        aria-invalid={severity === "error"}
        aria-autocomplete={words.length ? "list" : undefined}
        aria-controls={offers.length ? list : undefined}
        aria-activedescendant={offers[active] && `${list}${active}`}
        ref={element}
        data-field={field}
        data-untouched={typed === null}
        placeholder={props.placeholder ?? (isAdder ? `+ ${label}` : undefined)}
        value={text}
        spellCheck={false}
        autoComplete="off"
        onChange={({ target }) => type(target.value, target.selectionStart)}
        onFocus={() => setCaret(text ? null : 0)}
        onBlur={({ target }) => commit(target)}
        onKeyDown={onKeyDown}
      />
      {offers.length > 0 && (
        <ul
          className="options popup"
          id={list}
          role="listbox"
          aria-label="Completions"
          tabIndex={-1}
          onMouseDown={(event) => event.preventDefault()}
        >
          {offers.map((term, index) => (
            <li
              key={index}
              id={`${list}${index}`}
              role="option"
              aria-selected={index === active}
              ref={(row) => {
                if (index === active) row?.scrollIntoView({ block: "nearest" });
              }}
              onClick={() => type(accept(term), null)}
            >
              <code className="text">{term.name}</code>
              <span className="aside">{term.detail || term.kind}</span>
            </li>
          ))}
        </ul>
      )}
      {refusal ? <p className="complaint tone-error">{refusal}</p> : <Notes problems={problems} />}
    </div>
  );
}
