import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { COMMON } from '../text/common.js';
import { revealLine } from './reveal.js';
import { useScreen } from './screen.js';
import { ScreenError } from './worker.js';

/** Work that a click starts. */
export interface Task {
  busy: boolean;
  /** Starts the work at once, so that it keeps the click's gesture. */
  run(work: () => Promise<unknown>): void;
  /** A form's submit handler that runs the work. */
  submit(work: () => Promise<unknown>): (event: Event) => void;
  /** The last failure, ready to show. */
  failure: VNode | null;
}

export function useTask(): Task {
  const { t } = useScreen();
  const [running, setRunning] = useState(0);
  const [error, setError] = useState<Error | null>(null);
  const run: Task['run'] = (work) => {
    setError(null);
    setRunning((count) => count + 1);
    work()
      .catch(setError)
      .finally(() => setRunning((count) => count - 1));
  };
  return {
    busy: running > 0,
    run,
    submit: (work) => (event) => {
      event.preventDefault();
      if (running === 0) run(work);
    },
    failure: error && (
      <div class="notice danger" role="alert">
        <strong>{t(error instanceof ScreenError ? error.explanation : COMMON.failed)}</strong>
        {error.message && <p>{revealLine(error.message)}</p>}
      </div>
    ),
  };
}

interface ActionProps {
  /** Its `data-action`, which stays the same in every language. */
  name: string;
  id?: string;
  label: string;
  /** What it acts on, where several buttons share a label. */
  subject?: string;
  tone?: 'primary' | 'danger';
  task: Task;
  work(): Promise<unknown>;
}

/**
 * A button that starts a task. While busy it stays focusable, so that the keyboard does not lose its place. It ignores the
 * second click of a double click, whose first may have put it under the pointer: Stop gives way to Resume.
 */
export function Action({ name, id, label, subject, tone, task, work }: ActionProps): VNode {
  return (
    <button
      type="button"
      id={id}
      class={tone}
      data-action={name}
      aria-label={subject && `${label}: ${revealLine(subject)}`}
      aria-disabled={task.busy}
      onClick={(click) => task.busy || click.detail > 1 || task.run(work)}
    >
      {label}
    </button>
  );
}
