import { webOrigin } from '@genkan/core';
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { Levels, setLevel } from '../shared/controls.js';
import { useScreen } from '../shared/screen.js';
import { Action, useTask } from '../shared/task.js';
import { COMMON } from '../text/common.js';
import { LEVEL_DETAILS } from '../text/controls.js';
import { POPUP } from '../text/popup.js';

/** The level of the site that was in front when the popup opened. */
export function ThisSite(): VNode | null {
  const { view, t } = useScreen();
  const task = useTask();
  const [origin, setOrigin] = useState<string>();
  useEffect(() => {
    void chrome.tabs.query({ active: true, currentWindow: true }).then(([tab]) => setOrigin(webOrigin(tab?.url)));
  }, []);
  if (!origin) return null;
  const level = view.sites.find((site) => site.origin === origin)?.level;
  const unlisted = view.policy.allowAllSites ? POPUP.allSites : POPUP.unlisted;
  return (
    <section class="card stack" aria-label={t(POPUP.thisSite)} data-origin={origin}>
      <div class="spread">
        <h2>{origin}</h2>
        {level && (
          <Action name="site-remove" label={t(COMMON.remove)} task={task} work={() => setLevel(origin, null)} />
        )}
      </div>
      <Levels origin={origin} level={level} task={task} />
      <p class="muted">{t(level ? LEVEL_DETAILS[level] : unlisted)}</p>
      {task.failure}
    </section>
  );
}
