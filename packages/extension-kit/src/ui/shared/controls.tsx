import { originPattern } from '@genkan/core';
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { SiteLevel } from '../../kit.js';
import { COMMON, LEVELS } from '../text/common.js';
import { CONTROLS, LEVEL_DETAILS } from '../text/controls.js';
import { Changes } from './parts.js';
import { useScreen } from './screen.js';
import { Action, type Task, useTask } from './task.js';
import { request, requestOrigins, withPresence } from './worker.js';

/** Stop with its shortcut, or the way back. */
export function KillSwitch({ task }: { task: Task }): VNode {
  const { view, t } = useScreen();
  const [shortcut, setShortcut] = useState<string>();
  useEffect(() => {
    void chrome.commands.getAll().then((all) => setShortcut(all.find(({ name }) => name === 'stop')?.shortcut));
  }, []);

  if (!view.killed) {
    return (
      <>
        {/* Not an Action: Stop must work while other work is in flight. */}
        <button type="button" class="danger" data-action="stop" onClick={() => task.run(() => request('stop', {}))}>
          {t(COMMON.stop)}
        </button>
        {shortcut && (
          <p class="muted">
            {t(CONTROLS.shortcut)} <kbd>{shortcut}</kbd>
          </p>
        )}
      </>
    );
  }
  return (
    <>
      <div class="notice danger" role="alert">
        <strong>{t(CONTROLS.stopped)}</strong>
        <p>{t(CONTROLS.stoppedDetail)}</p>
      </div>
      {view.host.state === 'pinned' && !view.pending?.release && (
        <Action
          name="release"
          label={t(CONTROLS.release)}
          task={task}
          work={() => withPresence({ type: 'kill_release' })}
        />
      )}
    </>
  );
}

/** The grants that were made elsewhere, if any. */
export function Pending(): VNode | null {
  const { view, t } = useScreen();
  const task = useTask();
  const { pending } = view;
  if (!pending) return null;
  const accept = async (): Promise<void> => {
    await requestOrigins(pending.permissions);
    await request('grants_accept', { digest: pending.digest });
  };
  return (
    <section id="pending" class="card stack attention" aria-labelledby="pending-title">
      <div>
        <h2 id="pending-title">{t(CONTROLS.pending)}</h2>
        <p class="muted">{t(CONTROLS.pendingDetail)}</p>
      </div>
      <Changes {...pending} />
      <Action name="grants-accept" label={t(COMMON.accept)} tone="primary" task={task} work={accept} />
      {task.failure}
    </section>
  );
}

/** Approves a site at a level, or forgets it. Call it straight from a click. */
export async function setLevel(origin: string, level: SiteLevel | null): Promise<void> {
  if (level) await requestOrigins([originPattern(origin)]);
  if (level === 'act') await withPresence({ type: 'site_trust', origin });
  else await request('site_set', { origin, level });
}

/** Buttons rather than radios or a menu, so that moving through the levels with the keyboard grants none of them. */
export function Levels({ origin, level, task }: { origin: string; level: SiteLevel | undefined; task: Task }): VNode {
  const { t } = useScreen();
  return (
    <fieldset class="levels" aria-label={t(CONTROLS.levelOf, { origin })}>
      {(['read', 'ask', 'act'] as const).map((option) => (
        <button
          key={option}
          type="button"
          data-action={`level-${option}`}
          title={t(LEVEL_DETAILS[option])}
          aria-pressed={option === level}
          aria-disabled={task.busy}
          onClick={() => task.busy || option === level || task.run(() => setLevel(origin, option))}
        >
          {t(LEVELS[option])}
        </button>
      ))}
    </fieldset>
  );
}
