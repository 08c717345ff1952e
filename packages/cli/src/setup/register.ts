import { existsSync } from 'node:fs';
import { text } from '@clack/prompts';
import { REFERENCE_EXTENSION } from '@genkan/core';
import { type Registration, registerExtension } from '@genkan/node';
import { findBrowsers, findUnreachableBrowsers } from '@genkan/node/admin';
import { type BrowserChoice, parseBrowserFlags } from '../browser-flags.js';
import { answerOf, askYesNo, tell } from '../terminal/ask.js';
import { parsePath } from '../terminal/values.js';

/** Without the quotes that a terminal puts around a dropped folder. */
const unquote = (typed = ''): string => typed.trim().replace(/^(['"])(.*)\1$/, '$2');

async function askForFolder(): Promise<string> {
  const typed = await answerOf(
    text({
      message: 'If your browser is started with --user-data-dir, which folder? Otherwise press Enter.',
      validate: (typed) => (!unquote(typed) || existsSync(parsePath(unquote(typed))) ? undefined : 'No such folder.'),
    }),
  );
  return unquote(typed);
}

/** Registers the host with the person's browsers, and says whether any can now start it. */
export async function registerBrowsers(home: string, choice: BrowserChoice): Promise<boolean> {
  const register = (options: Partial<BrowserChoice> & { replaceForeign?: boolean }): Promise<Registration[]> =>
    registerExtension({ home, extensionId: REFERENCE_EXTENSION.id, ...options });
  for (const { name, detail, cure } of findUnreachableBrowsers()) tell('warn', `${name}: ${detail}`, cure);

  let registrations = await register(choice);
  if (!registrations.length) {
    tell('warn', 'No browser was found. Genkan looks for Chrome, Chromium, Brave, Edge, Vivaldi and Opera.');
    const folder = process.platform === 'win32' ? '' : await askForFolder();
    if (folder) registrations = await register(parseBrowserFlags({ userDataDir: [folder] }));
  }
  const foreign = registrations.find(({ state }) => state === 'foreign');
  if (
    foreign &&
    (await askYesNo(`Another installation of Genkan is registered in ${foreign.place}. Take its place?`))
  ) {
    registrations = await register({ ...choice, replaceForeign: true });
  }

  const browsers = findBrowsers();
  const names = registrations
    .filter(({ state }) => state === 'ok')
    .flatMap(({ place }) => {
      const titles = browsers.filter(({ places }) => places.includes(place)).map(({ title }) => title);
      return titles.length ? titles : [place];
    });
  if (names.length) tell('success', `Registered with ${[...new Set(names)].join(', ')}.`);
  return names.length > 0;
}
