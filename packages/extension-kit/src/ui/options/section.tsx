import type { ComponentChildren, VNode } from 'preact';
import { useScreen } from '../shared/screen.js';
import type { Task } from '../shared/task.js';
import type { Message } from '../text/translate.js';

interface SectionProps {
  id: string;
  title: Message;
  about?: Message;
  /** Shown beside the title. */
  aside?: ComponentChildren;
  task: Task;
  children: ComponentChildren;
}

/** A titled card of the options page, which shows its task's failure. */
export function Section({ id, title, about, aside, task, children }: SectionProps): VNode {
  const { t } = useScreen();
  return (
    <section id={id} class="card stack" aria-labelledby={`${id}-title`}>
      <div>
        <div class="spread">
          <h2 id={`${id}-title`}>{t(title)}</h2>
          {aside}
        </div>
        {about && <p class="muted">{t(about)}</p>}
      </div>
      {children}
      {task.failure}
    </section>
  );
}
