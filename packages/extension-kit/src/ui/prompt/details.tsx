import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { PromptStep, PromptView } from '../../gate/screens.js';
import { Changes, Client } from '../shared/parts.js';
import { reveal, revealLine } from '../shared/reveal.js';
import { useScreen } from '../shared/screen.js';
import { COMMON } from '../text/common.js';
import { PROMPT } from '../text/prompt.js';

/** The whole of a text. If its box must scroll, a caption says so and how much there is. */
function Exact({ label, text }: { label: string; text: string }): VNode {
  const { t } = useScreen();
  const box = useRef<HTMLPreElement>(null);
  const shown = useMemo(() => reveal(text), [text]);
  const [extent, setExtent] = useState<{ characters: number; lines: number } | null>(null);
  useLayoutEffect(() => {
    const scrolls = box.current && box.current.scrollHeight > box.current.clientHeight;
    setExtent(scrolls ? { characters: [...text].length, lines: text.split('\n').length } : null);
  }, [text]);
  return (
    <figure>
      <figcaption>{label}</figcaption>
      <pre ref={box} class="exact" dir="ltr" tabIndex={extent ? 0 : undefined} data-empty={t(PROMPT.emptyText)}>
        {shown}
      </pre>
      {extent && <p class="extent">{t(COMMON.extent, extent)}</p>}
    </figure>
  );
}

function Step({ step, origin }: { step: PromptStep; origin: string | undefined }): VNode {
  const { t } = useScreen();
  return (
    <li>
      {step.summary && (
        <div class="spread">
          <bdi class="name">{revealLine(step.summary)}</bdi>
          <code class="muted tool">{revealLine(step.tool)}</code>
        </div>
      )}
      {step.origin && step.origin !== origin && <Exact label={t(PROMPT.site)} text={step.origin} />}
      {step.target !== undefined && <Exact label={t(PROMPT.target)} text={step.target} />}
      {step.text !== undefined && <Exact label={t(PROMPT.text)} text={step.text} />}
    </li>
  );
}

function Fact({ label, children }: { label: string; children: VNode }): VNode {
  return (
    <div>
      <dt>{label}</dt>
      <dd>{children}</dd>
    </div>
  );
}

/** Who asks, where, and for exactly what. */
export function Details({ prompt }: { prompt: PromptView }): VNode {
  const { t } = useScreen();
  const { client, session, origin, code, steps, grants } = prompt;
  return (
    <>
      <dl class="facts">
        {origin && (
          <Fact label={t(PROMPT.site)}>
            <bdi class="origin">{revealLine(origin)}</bdi>
          </Fact>
        )}
        {client && (
          <Fact label={t(PROMPT.agent)}>
            <Client client={client} />
          </Fact>
        )}
        {session && session !== client?.name && (
          <Fact label={t(PROMPT.session)}>
            <bdi>{revealLine(session)}</bdi>
          </Fact>
        )}
        {code && (
          <Fact label={t(PROMPT.code)}>
            <code class="origin">{code}</code>
          </Fact>
        )}
      </dl>
      {prompt.handover && <p class="notice warn">{t(PROMPT.handover)}</p>}
      {steps.length > 0 && (
        <ol class="steps card">
          {steps.map((step, index) => (
            <Step key={index} step={step} origin={origin} />
          ))}
        </ol>
      )}
      {grants && (
        <div class="card">
          <Changes {...grants} />
        </div>
      )}
    </>
  );
}
