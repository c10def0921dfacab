import type { ReactNode } from "react";

interface SectionProps {
  title: string;
  help?: string | undefined;
  /** Buttons beside the title. */
  actions?: ReactNode;
  children?: ReactNode;
}

export function Section({ title, help, actions, children }: SectionProps) {
  return (
    <section className="section" aria-label={`${title} section`}>
      <header>
        <h3>{title}</h3>
        {actions}
      </header>
      {help && <p className="help">{help}</p>}
      {children}
    </section>
  );
}

export function Row({
  label,
  help,
  children,
}: {
  label: string;
  help?: string;
  children: ReactNode;
}) {
  return (
    <div className="row">
      <span className="row-label" title={label}>
        {label}
      </span>
      {children}
      {help && <p className="help">{help}</p>}
    </div>
  );
}
