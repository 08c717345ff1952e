import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Choice, PromptKind, PromptView } from '../../gate/screens.js';
import { Brand } from '../shared/parts.js';
import { useScreen } from '../shared/screen.js';
import { useTask } from '../shared/task.js';
import { answerChallenge, request, requestOrigins } from '../shared/worker.js';
import { COMMON } from '../text/common.js';
import { EXPLANATIONS, PROMPT, TITLES } from '../text/prompt.js';
import { type Catalogue, formatDuration } from '../text/translate.js';
import { useArming } from './arming.js';
import { Details } from './details.js';

const ALLOW: Catalogue<PromptKind> = {
  site: PROMPT.allowSite,
  action: PROMPT.allowOnce,
  presence: PROMPT.allowOnce,
  client: PROMPT.pair,
  policy: COMMON.accept,
  ask: PROMPT.done,
};

/** The approvals that reach beyond, or stop short of, a plain `allow`. */
const OTHER_APPROVALS = ['read', 'grace', 'always'] as const;

async function approve({ id, permissions }: PromptView, choice: Choice, picked: File | undefined): Promise<void> {
  await requestOrigins(permissions);
  const challenge = await request('prompt_begin', { id, choice });
  const presence = challenge ? await answerChallenge(challenge) : undefined;
  const file = picked && { name: picked.name, url: URL.createObjectURL(picked) };
  await request('prompt_answer', { id, choice, presence, file });
}

function Countdown({ until }: { until: number }): VNode {
  const { t } = useScreen();
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  const seconds = Math.max(0, Math.round((until - now) / 1000));
  const time = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
  return (
    <p class="countdown" role="timer">
      {t(PROMPT.expires, { time })}
    </p>
  );
}

/** One prompt, and its answers. Refusing always works at once; approving takes a deliberate press. */
export function Question({ prompt }: { prompt: PromptView }): VNode {
  const { t, locale } = useScreen();
  const { id, kind, choices, steps } = prompt;
  const task = useTask();
  const [file, setFile] = useState<File>();
  const { armed, isDeliberate } = useArming(JSON.stringify([steps, prompt.grants, choices]));
  const denyButton = useRef<HTMLButtonElement>(null);
  const isReady = !task.busy && (!prompt.pickFile || file !== undefined);

  const refuse = (choice: 'deny' | 'stop', event: Event): void => {
    if (event.isTrusted) task.run(() => request('prompt_answer', { id, choice }));
  };
  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      if (event.key === 'Escape') refuse('deny', event);
    };
    window.addEventListener('keydown', onKey);
    denyButton.current?.focus();
    document.body.dataset.kind = kind;
    return () => {
      window.removeEventListener('keydown', onKey);
      delete document.body.dataset.kind;
    };
  }, [id]);

  const approval = (choice: Choice, label: string): VNode | false =>
    choices.includes(choice) && (
      <button
        key={choice}
        type="button"
        class={choice === 'allow' ? 'primary' : undefined}
        data-choice={choice}
        aria-disabled={!(armed && isReady)}
        onClick={(click) => isReady && isDeliberate(click) && task.run(() => approve(prompt, choice, file))}
      >
        {label}
      </button>
    );
  const explanation = EXPLANATIONS[kind];
  const duration = formatDuration(prompt.graceMs, locale);

  return (
    <div class="question" role="alertdialog" aria-labelledby="title" aria-describedby="details">
      <header class="spread">
        <Brand />
        {choices.includes('stop') && (
          <button type="button" class="danger small" data-choice="stop" onClick={(click) => refuse('stop', click)}>
            {t(COMMON.stop)}
          </button>
        )}
      </header>
      <main id="details" class="stack">
        <div>
          <h1 id="title">
            {kind === 'action' && steps.length > 1 ? t(PROMPT.manySteps, { count: steps.length }) : t(TITLES[kind])}
          </h1>
          {explanation && <p class="muted">{t(explanation)}</p>}
        </div>
        <Details prompt={prompt} />
      </main>
      <footer>
        {task.failure}
        {prompt.pickFile && (
          <label class="picker">
            {t(PROMPT.file)}
            <input type="file" onChange={(event) => setFile(event.currentTarget.files?.[0])} />
          </label>
        )}
        {OTHER_APPROVALS.map((choice) => approval(choice, t(PROMPT[choice], { duration })))}
        {/* Deny comes last, so that a stray Tab moves away from the approvals. */}
        <div class="answers">
          {approval('allow', t(ALLOW[kind]))}
          <button type="button" ref={denyButton} data-choice="deny" onClick={(click) => refuse('deny', click)}>
            {t(kind === 'ask' ? COMMON.cancel : PROMPT.deny)}
          </button>
        </div>
        <Countdown until={prompt.expiresAt} />
      </footer>
    </div>
  );
}
