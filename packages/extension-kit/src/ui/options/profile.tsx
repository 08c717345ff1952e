import { LANGUAGES, type Language } from '@genkan/core';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { useScreen } from '../shared/screen.js';
import { useTask } from '../shared/task.js';
import { request } from '../shared/worker.js';
import { COMMON } from '../text/common.js';
import { PROFILE } from '../text/options.js';
import { Section } from './section.js';

/** Each language in its own words, so that it can be found from any other. */
const LANGUAGE_NAMES = { en: 'English', zh_CN: '简体中文', zh_TW: '繁體中文' };

export function Profile(): VNode {
  const { view, t } = useScreen();
  const task = useTask();
  const [typed, setTyped] = useState<string>();
  const label = typed ?? view.profile?.label ?? '';
  const rename = async (): Promise<void> => {
    await request('browser_rename', { label });
    setTyped(undefined);
  };
  const choose = (language: Language): void => task.run(() => request('lang_set', { language }));
  return (
    <Section id="profile" title={PROFILE.title} task={task}>
      <div class="rows">
        {view.profile && (
          <form class="spread" onSubmit={task.submit(rename)}>
            <label for="label">{t(PROFILE.label)}</label>
            <div class="controls">
              <input id="label" type="text" required value={label} onInput={(e) => setTyped(e.currentTarget.value)} />
              <button type="submit" data-action="rename" aria-disabled={label === view.profile.label}>
                {t(COMMON.save)}
              </button>
            </div>
          </form>
        )}
        <label class="spread">
          {t(PROFILE.language)}
          <select name="language" value={view.language} onChange={(e) => choose(e.currentTarget.value as Language)}>
            {LANGUAGES.map((language) => (
              <option key={language} value={language}>
                {language === 'auto' ? t(PROFILE.auto) : LANGUAGE_NAMES[language]}
              </option>
            ))}
          </select>
        </label>
      </div>
    </Section>
  );
}
