import type { VNode } from 'preact';
import { Client } from '../shared/parts.js';
import { useScreen } from '../shared/screen.js';
import { Action, useTask } from '../shared/task.js';
import { request } from '../shared/worker.js';
import { COMMON } from '../text/common.js';
import { CLIENTS } from '../text/options.js';
import { Section } from './section.js';

export function Clients(): VNode {
  const { view, t } = useScreen();
  const task = useTask();
  return (
    <Section id="clients" title={CLIENTS.title} about={CLIENTS.about} task={task}>
      <ul class="rows">
        {view.clients.length === 0 && <li class="muted">{t(CLIENTS.empty)}</li>}
        {view.clients.map((client) => (
          <li key={client.id} class="spread" data-client={client.id}>
            <div>
              <Client client={client} />
              {!client.accepted && <p class="caution">{t(CLIENTS.unaccepted)}</p>}
            </div>
            <div class="controls">
              {!client.accepted && (
                <Action
                  name="client-accept"
                  label={t(COMMON.accept)}
                  subject={client.name}
                  tone="primary"
                  task={task}
                  work={() => request('client_accept', { id: client.id })}
                />
              )}
              <Action
                name="client-revoke"
                label={t(CLIENTS.revoke)}
                subject={client.name}
                tone="danger"
                task={task}
                work={() => request('client_revoke', { id: client.id })}
              />
            </div>
          </li>
        ))}
      </ul>
    </Section>
  );
}
