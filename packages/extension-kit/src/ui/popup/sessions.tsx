import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { SessionView } from '../../gate/screens.js';
import { revealLine } from '../shared/reveal.js';
import { useScreen } from '../shared/screen.js';
import { Action, type Task, useTask } from '../shared/task.js';
import { request } from '../shared/worker.js';
import { POPUP } from '../text/popup.js';

const TONES = { waiting: 'warn', running: 'ok', idle: '' };

function OwnedTab({ tabId, task }: { tabId: number; task: Task }): VNode {
  const { view, t } = useScreen();
  const [title, setTitle] = useState('');
  useEffect(() => {
    // A tab that has just closed leaves with the next view.
    chrome.tabs.get(tabId).then(
      (tab) => setTitle(tab.title ?? ''),
      () => {},
    );
  }, [tabId, view]);
  return (
    <div class="spread tab">
      <bdi>{revealLine(title)}</bdi>
      <Action
        name="take-back"
        label={t(POPUP.takeBack)}
        subject={title}
        task={task}
        work={() => request('take_back', { tabId })}
      />
    </div>
  );
}

function Session({ session, task }: { session: SessionView; task: Task }): VNode {
  const { t } = useScreen();
  const { client, label, activity, tabs } = session;
  const state = activity?.waiting ? 'waiting' : activity?.running ? 'running' : 'idle';
  return (
    <li>
      <div>
        <div class="spread">
          <div class="inline">
            <bdi class="name" title={revealLine(client.program)}>
              {revealLine(client.name)}
            </bdi>
            {label !== client.name && <bdi class="muted">{revealLine(label)}</bdi>}
          </div>
          <span class={`badge ${TONES[state]}`}>{t(POPUP[state])}</span>
        </div>
        {activity && <code class="muted">{revealLine(`${activity.tool} ${activity.origin ?? ''}`)}</code>}
      </div>
      {tabs.map((tabId) => (
        <OwnedTab key={tabId} tabId={tabId} task={task} />
      ))}
    </li>
  );
}

/** Who is connected, what each is doing, and in which tabs. */
export function Sessions(): VNode {
  const { view, t } = useScreen();
  const task = useTask();
  return (
    <section class="card stack" aria-labelledby="agents">
      <h2 id="agents">{t(POPUP.agents)}</h2>
      {view.sessions.length === 0 ? (
        <p class="muted">{t(POPUP.nobody)}</p>
      ) : (
        <ul class="rows">
          {view.sessions.map((session) => (
            <Session key={session.id} session={session} task={task} />
          ))}
        </ul>
      )}
      {task.failure}
    </section>
  );
}
