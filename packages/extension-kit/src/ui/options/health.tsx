import type { HealthCheck } from '@genkan/core';
import type { VNode } from 'preact';
import { revealLine } from '../shared/reveal.js';
import { useScreen } from '../shared/screen.js';
import { Action, useTask } from '../shared/task.js';
import { request, withPresence } from '../shared/worker.js';
import { CHECK_STATES, HEALTH } from '../text/options.js';
import { useLoaded } from './loaded.js';
import { Section } from './section.js';

const TONES = { ok: 'ok', warn: 'warn', fail: 'danger' };

async function loadHealth(): Promise<{ checks: HealthCheck[]; needsRepair: boolean }> {
  const [report, registration] = await Promise.all([request('doctor_report', {}), request('registration_status', {})]);
  const reported = new Set(report.map(({ name }) => name));
  return {
    checks: [...report, ...registration.filter(({ name }) => !reported.has(name))],
    needsRepair: registration.some(({ status, browser }) => status !== 'ok' && !browser),
  };
}

export function Health(): VNode {
  const { view, t } = useScreen();
  const task = useTask();
  const [health, reload] = useLoaded(task, loadHealth, JSON.stringify([view.killed, view.profile]));
  const repair = async (browser?: string): Promise<void> => {
    await withPresence({ type: 'registration_repair', browser });
    await reload();
  };
  return (
    <Section
      id="health"
      title={HEALTH.title}
      aside={<Action name="health-refresh" label={t(HEALTH.refresh)} task={task} work={reload} />}
      task={task}
    >
      {view.userScripts === false && (
        <div class="notice warn spread">
          <div>
            <strong>{t(HEALTH.userScripts)}</strong>
            <p>{t(HEALTH.userScriptsDetail)}</p>
          </div>
          <Action
            name="user-scripts"
            label={t(HEALTH.openDetails)}
            task={task}
            work={() => chrome.tabs.create({ url: `chrome://extensions/?id=${chrome.runtime.id}` })}
          />
        </div>
      )}
      <ul class="rows health">
        {health?.checks.map(({ name, status, detail, cure, browser }, index) => (
          <li key={index}>
            <span class={`badge ${TONES[status]}`}>{t(CHECK_STATES[status])}</span>
            <div lang="en">
              <span class="name">{revealLine(name)}</span>
              <p class="muted">{revealLine(detail)}</p>
              {cure && <p>{revealLine(cure)}</p>}
            </div>
            {browser && status !== 'ok' && (
              <Action
                name="register"
                label={t(HEALTH.register)}
                subject={name}
                task={task}
                work={() => repair(browser)}
              />
            )}
          </li>
        ))}
      </ul>
      {health?.needsRepair && <Action name="repair" label={t(HEALTH.repair)} task={task} work={repair} />}
    </Section>
  );
}
