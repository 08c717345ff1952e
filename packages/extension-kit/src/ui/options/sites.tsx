import { isWebOrigin, parseWebUrl } from '@genkan/core';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Levels, setLevel } from '../shared/controls.js';
import { useScreen } from '../shared/screen.js';
import { Action, useTask } from '../shared/task.js';
import { ScreenError } from '../shared/worker.js';
import { COMMON } from '../text/common.js';
import { SITES } from '../text/options.js';
import { Section } from './section.js';

export function Sites(): VNode {
  const { view, t } = useScreen();
  const task = useTask();
  const [address, setAddress] = useState('');
  const add = async (): Promise<void> => {
    const { origin } = parseWebUrl(address);
    if (!isWebOrigin(origin)) throw new ScreenError(SITES.noPatterns);
    if (!view.sites.some((site) => site.origin === origin)) await setLevel(origin, 'ask');
    setAddress('');
  };
  return (
    <Section id="sites" title={SITES.title} about={SITES.about} task={task}>
      <ul class="rows">
        {view.sites.length === 0 && <li class="muted">{t(SITES.empty)}</li>}
        {view.sites.map(({ origin, level }) => (
          <li key={origin} class="spread" data-origin={origin}>
            <span class="name">{origin}</span>
            <div class="controls">
              <Levels origin={origin} level={level} task={task} />
              <Action
                name="site-remove"
                label={t(COMMON.remove)}
                subject={origin}
                task={task}
                work={() => setLevel(origin, null)}
              />
            </div>
          </li>
        ))}
      </ul>
      <form class="controls" onSubmit={task.submit(add)}>
        <input
          type="text"
          name="site"
          required
          inputMode="url"
          placeholder="example.com"
          aria-label={t(SITES.address)}
          value={address}
          onInput={(event) => setAddress(event.currentTarget.value)}
        />
        <button type="submit" data-action="site-add">
          {t(SITES.add)}
        </button>
      </form>
    </Section>
  );
}
