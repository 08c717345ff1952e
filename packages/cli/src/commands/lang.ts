import { LANGUAGES } from '@genkan/core';
import { say, sayJson } from '../terminal/output.js';
import { parseChoice } from '../terminal/values.js';
import { openTrust, type ReportOptions, readIntact } from '../trust.js';

export function showLanguage({ json }: ReportOptions): void {
  const language = readIntact(openTrust()).language ?? 'auto';
  if (json) sayJson({ language });
  else say(language);
}

export async function setLanguage(typed: string): Promise<void> {
  // As `$LANG` spells it too: zh_TW.UTF-8, en_GB.
  const tag = typed.replace(/\..*/, '').replace(/^en[_-].*/i, 'en');
  const language = parseChoice(tag, LANGUAGES, 'a language that the screens have');
  await openTrust().restrict({ type: 'lang_set', language });
  say(language);
}
