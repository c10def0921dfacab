import { ArrowUp, X } from "lucide-react";
import type { ReactNode } from "react";
import { edit } from "../editor/document";
import { IconButton } from "../ui/IconButton";
import { useSubject } from "./Subject";

interface ListItemProps {
  /** The subject's key that holds the list. */
  list: string;
  index: number;
  count: number;
  noun: string;
  head: ReactNode;
  children?: ReactNode;
}

/** One task, rule or event, with the buttons that reorder and remove it. */
export function ListItem({ list, index, count, noun, head, children }: ListItemProps) {
  const subject = useSubject();
  return (
    <div className="item" role="group" aria-label={`${noun} ${index + 1}`}>
      <div className="line">
        {head}
        {count > 1 && (
          <IconButton
            icon={ArrowUp}
            label={`Move ${noun} up`}
            disabled={index === 0}
            onClick={() => edit(["shift", subject, list, index, index - 1])}
          />
        )}
        <IconButton
          icon={X}
          label={`Remove ${noun}`}
          onClick={() => edit(["remove", subject, list, index])}
        />
      </div>
      {children}
    </div>
  );
}
