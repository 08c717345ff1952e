import type { ClientView, Policy, PolicyField } from '@genkan/core';
import type { VNode } from 'preact';
import type { PendingGrants } from '../../gate/screens.js';
import { COMMON, FIELDS, GRADES } from '../text/common.js';
import { formatDuration } from '../text/translate.js';
import { revealLine } from './reveal.js';
import { useScreen } from './screen.js';

export function Brand(): VNode {
  return (
    <span class="brand">
      <img src="icons/48.png" alt="" width="22" height="22" />
      {chrome.runtime.getManifest().name}
    </span>
  );
}

/** A client's name, which anybody can choose, with what was really measured. */
export function Client({ client }: { client: ClientView }): VNode {
  const { t } = useScreen();
  const isWeak = client.grade === 'script' || client.grade === 'token';
  return (
    <div class="client">
      <div class="inline">
        <bdi class="name">{revealLine(client.name)}</bdi>
        <span class={isWeak ? 'badge warn' : 'badge ok'} data-grade={client.grade}>
          {t(GRADES[client.grade])}
        </span>
      </div>
      <code class="muted">{revealLine(client.program)}</code>
    </div>
  );
}

function PolicyValue({ value }: { value: Policy[PolicyField] }): VNode {
  const { t, locale } = useScreen();
  if (typeof value === 'boolean') return <strong>{t(value ? COMMON.on : COMMON.off)}</strong>;
  if (typeof value === 'number') return <strong>{formatDuration(value, locale)}</strong>;
  if (value.length === 0) return <strong>{t(COMMON.none)}</strong>;
  return <code class="exact">{value.map(revealLine).join('\n')}</code>;
}

/** Policy fields with their new values, and a release of the kill switch. */
export function Changes({ policy, release }: Pick<PendingGrants, 'policy'> & { release?: boolean }): VNode {
  const { t } = useScreen();
  return (
    <ul class="changes">
      {release && <li>{t(COMMON.release)}</li>}
      {Object.entries(policy).map(([field, value]) => (
        <li key={field}>
          <span>{t(FIELDS[field as PolicyField])}</span>
          <PolicyValue value={value} />
        </li>
      ))}
    </ul>
  );
}
