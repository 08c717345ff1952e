import type { ComponentChildren, VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { useScreen } from '../shared/screen.js';
import type { Task } from '../shared/task.js';
import type { Message } from '../text/translate.js';

interface SectionProps {
  id: string;
  title: Message;
  about?: Message;
  /** Shown beside the title. */
  aside?: ComponentChildren;
  task?: Task;
  children: ComponentChildren;
}

/** A titled card of the options page, which shows its task's failure. */
export function Section({ id, title, about, aside, task, children }: SectionProps): VNode {
  const { t } = useScreen();
  return (
    <section id={id} class="card stack" aria-labelledby={`${id}-title`}>
      <div class="spread heading">
        <div>
          <h2 id={`${id}-title`}>{t(title)}</h2>
          {about && <p class="muted">{t(about)}</p>}
        </div>
        {aside}
      </div>
      {children}
      {task?.failure}
    </section>
  );
}

/** Something that cannot be undone, kept one step away. */
export function Guarded({ label, detail, children }: { label: Message; detail: Message; children: VNode }): VNode {
  const { t } = useScreen();
  return (
    <details>
      <summary>{t(label)}</summary>
      <div class="spread">
        <p>{t(detail)}</p>
        {children}
      </div>
    </details>
  );
}

export function Time({ iso }: { iso: string }): VNode {
  const { locale } = useScreen();
  // The logs hold hundreds of these, and formatting one is slow.
  const text = useMemo(
    () => new Date(iso).toLocaleString(locale, { dateStyle: 'medium', timeStyle: 'medium' }),
    [iso, locale],
  );
  return <time dateTime={iso}>{text}</time>;
}
