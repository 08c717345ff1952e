import type { VNode } from 'preact';
import { Sessions } from './popup/sessions.js';
import { ThisSite } from './popup/site.js';
import { KillSwitch, Pending } from './shared/controls.js';
import { Brand } from './shared/parts.js';
import { mount, useScreen } from './shared/screen.js';
import { HostBadge } from './shared/status.js';
import { useTask } from './shared/task.js';
import { POPUP } from './text/popup.js';

function Popup(): VNode {
  const { view, t } = useScreen();
  const task = useTask();
  const isPinned = view.host.state === 'pinned';
  return (
    <div class="popup">
      <header class="spread">
        <div class="inline">
          <h1>
            <Brand />
          </h1>
          <HostBadge />
        </div>
        <button type="button" class="small" data-action="settings" onClick={() => chrome.runtime.openOptionsPage()}>
          {t(POPUP.settings)}
        </button>
      </header>
      <main class="stack">
        {!isPinned && <p class="notice warn">{t(POPUP.unpaired)}</p>}
        <Pending />
        {isPinned && <ThisSite />}
        {isPinned && <Sessions />}
      </main>
      <footer>
        <KillSwitch task={task} />
        {task.failure}
      </footer>
    </div>
  );
}

mount(Popup);
