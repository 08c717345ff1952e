import type { VNode } from 'preact';
import { Question } from './prompt/question.js';
import { mount, useScreen } from './shared/screen.js';
import { PROMPT } from './text/prompt.js';

function Prompt(): VNode {
  const { view, t } = useScreen();
  const prompt = view.prompts.find(({ id }) => `#${id}` === location.hash);
  if (prompt) return <Question key={prompt.id} prompt={prompt} />;
  return (
    <main class="gone">
      <h1>{t(PROMPT.gone)}</h1>
      <p class="muted">{t(PROMPT.goneDetail)}</p>
    </main>
  );
}

mount(Prompt);
