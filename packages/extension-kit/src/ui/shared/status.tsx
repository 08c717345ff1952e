import type { VNode } from 'preact';
import { HOST_STATES } from '../text/pairing.js';
import { useScreen } from './screen.js';

const TONES = { connecting: '', missing: 'warn', error: 'warn', unpinned: 'warn', compromised: 'danger', pinned: 'ok' };

/** Where the connection to the host stands. */
export function HostBadge(): VNode {
  const { view, t } = useScreen();
  return (
    <span class={`badge ${TONES[view.host.state]}`} role="status" data-host={view.host.state}>
      {t(HOST_STATES[view.host.state])}
    </span>
  );
}
