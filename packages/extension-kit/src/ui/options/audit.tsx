import { type AuditRecord, LIMITS } from '@genkan/core';
import type { VNode } from 'preact';
import { revealLine } from '../shared/reveal.js';
import { useScreen } from '../shared/screen.js';
import { Action, useTask } from '../shared/task.js';
import { request } from '../shared/worker.js';
import { AUDIT, HEALTH } from '../text/options.js';
import type { Message } from '../text/translate.js';
import { useLoaded } from './loaded.js';
import { Section, Time } from './section.js';

const joined = (...parts: (string | undefined)[]): string => revealLine(parts.filter(Boolean).join(' · '));

function Log({ id, title, records }: { id: string; title: Message; records: AuditRecord[] | undefined }): VNode {
  const { t } = useScreen();
  return (
    <div>
      <h3 id={id}>{t(title)}</h3>
      <ol class="rows log" aria-labelledby={id}>
        {!records?.length && <li class="muted">{t(AUDIT.empty)}</li>}
        {records?.toReversed().map((record, index) => (
          <li key={index}>
            <Time iso={record.time} />
            <bdi class="name">{joined(record.kind, record.tool, record.outcome)}</bdi>
            <bdi class="muted">{joined(record.client, record.origin, record.auth, record.detail)}</bdi>
            {record.dropped ? <p class="caution">{t(AUDIT.dropped, { count: record.dropped })}</p> : null}
          </li>
        ))}
      </ol>
    </div>
  );
}

/** The two records side by side. The browser's own is readable without a host, which is when it matters most. */
export function Audit(): VNode {
  const { view, t } = useScreen();
  const task = useTask();
  const isPinned = view.host.state === 'pinned';
  const readLog = async (): Promise<AuditRecord[]> =>
    isPinned ? request('audit_read', { limit: LIMITS.auditRingEntries }) : [];
  const [log, reloadLog] = useLoaded(task, readLog, isPinned);
  const [ring, reloadRing] = useLoaded(task, () => request('ring_read', {}), isPinned);
  const reload = (): Promise<unknown> => Promise.all([reloadLog(), reloadRing()]);
  return (
    <Section
      id="audit"
      title={AUDIT.title}
      about={AUDIT.about}
      aside={<Action name="audit-refresh" label={t(HEALTH.refresh)} task={task} work={reload} />}
      task={task}
    >
      <div class="logs">
        <Log id="host-log" title={AUDIT.host} records={log} />
        <Log id="ring-log" title={AUDIT.ring} records={ring} />
      </div>
    </Section>
  );
}
