import type { PolicyRevision } from '@genkan/core';
import type { VNode } from 'preact';
import { Changes } from '../shared/parts.js';
import { useScreen } from '../shared/screen.js';
import { Action, type Task, useTask } from '../shared/task.js';
import { request, withPresence } from '../shared/worker.js';
import { POLICY } from '../text/options.js';
import { useLoaded } from './loaded.js';
import { difference, requestSitesOf } from './policy-patch.js';
import { Time } from './section.js';

function Revision({ entry, task }: { entry: PolicyRevision; task: Task }): VNode {
  const { view, t } = useScreen();
  const { revision, time, auth } = entry;
  const title = t(POLICY.revision, { revision });
  const patch = difference(view.policy, entry.policy);
  const isCurrent = Object.keys(patch).length === 0;
  const rollBack = async (): Promise<void> => {
    await requestSitesOf(patch);
    await withPresence({ type: 'policy_rollback', revision });
  };
  return (
    <li data-revision={revision}>
      <div class="spread">
        <div class="inline">
          <strong>{title}</strong>
          <Time iso={time} />
          <code class="muted">{auth}</code>
        </div>
        {isCurrent ? (
          <span class="badge">{t(POLICY.current)}</span>
        ) : (
          <Action name="policy-rollback" label={t(POLICY.rollback)} subject={title} task={task} work={rollBack} />
        )}
      </div>
      {!isCurrent && (
        <>
          <p class="muted">{t(POLICY.wouldSet)}</p>
          <Changes policy={patch} />
        </>
      )}
    </li>
  );
}

/** The signed writes, newest first, each with what going back to it would change. */
export function History(): VNode {
  const { view, t } = useScreen();
  const task = useTask();
  const [entries] = useLoaded(task, () => request('policy_history', {}), JSON.stringify([view.policy, view.pending]));
  return (
    <details class="history">
      <summary data-action="policy-history">{t(POLICY.history)}</summary>
      {task.failure}
      <ol class="rows">
        {entries?.length === 0 && <li class="muted">{t(POLICY.noHistory)}</li>}
        {entries
          ?.toSorted((a, b) => b.revision - a.revision)
          .map((entry) => (
            <Revision key={entry.revision} entry={entry} task={task} />
          ))}
      </ol>
    </details>
  );
}
