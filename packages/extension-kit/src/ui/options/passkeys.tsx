import { type PublicKeyCredentialCreationOptionsJSON, startRegistration } from '@simplewebauthn/browser';
import type { VNode } from 'preact';
import { useScreen } from '../shared/screen.js';
import { Action, useTask } from '../shared/task.js';
import { request, ScreenError, withPresence } from '../shared/worker.js';
import { PASSKEYS } from '../text/options.js';
import { Guarded, Section, Time } from './section.js';

async function enroll(): Promise<void> {
  const { creation } = await withPresence({ type: 'enroll' });
  const optionsJSON = creation as PublicKeyCredentialCreationOptionsJSON;
  const response = await startRegistration({ optionsJSON }).catch((error: Error) => {
    throw new ScreenError(PASSKEYS.notMade, error.message);
  });
  await request('enroll_finish', { response: { ...response } });
}

export function Passkeys(): VNode {
  const { view, t } = useScreen();
  const task = useTask();
  const passkeys = view.profile?.passkeys ?? [];
  const tone = passkeys.length === 0 ? 'primary' : undefined;
  return (
    <Section
      id="passkeys"
      title={PASSKEYS.title}
      about={PASSKEYS.about}
      aside={<Action name="enroll" label={t(PASSKEYS.enroll)} tone={tone} task={task} work={enroll} />}
      task={task}
    >
      {passkeys.length === 0 ? (
        <p class="notice warn">{t(PASSKEYS.empty)}</p>
      ) : (
        <>
          <ul class="rows">
            {passkeys.map(({ fingerprint, enrolledAt }) => (
              <li key={fingerprint} class="spread">
                <code>{fingerprint}</code>
                <Time iso={enrolledAt} />
              </li>
            ))}
          </ul>
          <Guarded label={PASSKEYS.forget} detail={PASSKEYS.forgetDetail}>
            <Action
              name="passkeys-forget"
              label={t(PASSKEYS.forgetConfirm)}
              tone="danger"
              task={task}
              work={() => request('browser_revoke', {})}
            />
          </Guarded>
        </>
      )}
    </Section>
  );
}
