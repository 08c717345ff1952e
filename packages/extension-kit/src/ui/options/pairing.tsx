import { fingerprint } from '@genkan/core/protocol';
import type { VNode } from 'preact';
import { revealLine } from '../shared/reveal.js';
import { useScreen } from '../shared/screen.js';
import { HostBadge } from '../shared/status.js';
import { Action, type Task, useTask } from '../shared/task.js';
import { request } from '../shared/worker.js';
import { PAIRING } from '../text/pairing.js';
import type { Message } from '../text/translate.js';
import { Guarded, Section } from './section.js';

function Advice({ text, command }: { text: Message; command: string }): VNode {
  const { t } = useScreen();
  return (
    <p>
      {t(text)} <kbd>{command}</kbd>
    </p>
  );
}

function Fingerprint({ keyId }: { keyId: string }): VNode {
  return <code id="fingerprint">{fingerprint(keyId)}</code>;
}

function Offer({ keyId, isRisky, task }: { keyId: string; isRisky: boolean; task: Task }): VNode {
  const { t } = useScreen();
  return (
    <>
      <Advice text={PAIRING.compare} command="genkan enclave-status" />
      <Fingerprint keyId={keyId} />
      <Action
        id="pin"
        name="pin"
        label={t(isRisky ? PAIRING.pinAnyway : PAIRING.pin)}
        tone={isRisky ? 'danger' : 'primary'}
        task={task}
        work={() => request('pin', { keyId })}
      />
    </>
  );
}

function Standing({ task }: { task: Task }): VNode {
  const { view, t } = useScreen();
  const { host } = view;
  const retry = <Action name="reconnect" label={t(PAIRING.retry)} task={task} work={() => request('reconnect', {})} />;
  switch (host.state) {
    case 'connecting':
      return <p class="muted">{t(PAIRING.connecting)}</p>;
    case 'missing':
    case 'error': {
      const cure = host.state === 'error' && host.reason === 'not_enrolled' ? 'genkan pair' : 'genkan doctor';
      return (
        <>
          <Advice text={PAIRING[host.state]} command={cure} />
          <p class="notice">{revealLine(host.message)}</p>
          {retry}
        </>
      );
    }
    case 'unpinned':
      return (
        <>
          {host.replaces && (
            <div class="notice danger" role="alert">
              <strong>{t(PAIRING.replaces)}</strong>
              <p>{t(PAIRING.replacesDetail)}</p>
            </div>
          )}
          <Offer keyId={host.keyId} isRisky={host.replaces} task={task} />
        </>
      );
    case 'compromised':
      return (
        <>
          <div class="notice danger" role="alert">
            <strong>{t(PAIRING.compromised)}</strong>
            <Advice text={PAIRING.compromisedDetail} command="genkan pair --reset" />
          </div>
          {host.keyId ? <Offer keyId={host.keyId} isRisky task={task} /> : retry}
        </>
      );
    case 'pinned':
      return (
        <>
          <p class="muted">{t(PAIRING.pinned)}</p>
          <Fingerprint keyId={host.keyId} />
          <Guarded label={PAIRING.unpin} detail={PAIRING.unpinDetail}>
            <Action
              name="unpin"
              label={t(PAIRING.unpinConfirm)}
              tone="danger"
              task={task}
              work={() => request('unpin', {})}
            />
          </Guarded>
        </>
      );
  }
}

export function Pairing(): VNode {
  const task = useTask();
  return (
    <Section id="pairing" title={PAIRING.title} aside={<HostBadge />} task={task}>
      <Standing task={task} />
    </Section>
  );
}
