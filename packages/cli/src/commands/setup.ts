import { intro, outro } from '@clack/prompts';
import { GenkanError } from '@genkan/core';
import type { TrustStore } from '@genkan/node';
import { requireTerminal } from '@genkan/node/admin';
import { serverFor } from '../agents/configure.js';
import { type BrowserFlags, parseBrowserFlags } from '../browser-flags.js';
import { configureAgents } from '../setup/agents.js';
import { connectBrowser } from '../setup/browser.js';
import { ensureKey } from '../setup/key.js';
import { registerBrowsers } from '../setup/register.js';
import { appFolder, installProgram } from '../setup/stable-copy.js';
import { askYesNo, tell } from '../terminal/ask.js';
import { EXIT } from '../terminal/failure.js';
import { ACCEPT_IN_BROWSER, grant, openTrust, readIntact } from '../trust.js';
import { VERSION } from '../version.js';

async function offerTrustedInput(trust: TrustStore): Promise<void> {
  if (trust.read().policy.cdpMode) return;
  tell(
    'step',
    'Trusted input makes clicks and keys real ones, which some sites insist on.',
    'The browser shows a debugging bar while an agent works.',
  );
  if (!(await askYesNo('Turn on trusted input? (recommended)'))) return;
  try {
    await grant(trust, { type: 'policy_set', patch: { cdpMode: true } });
    tell('success', 'Trusted input is on.', ACCEPT_IN_BROWSER);
  } catch (error) {
    tell('warn', GenkanError.wrap(error).message, 'Turn it on later with `genkan policy set --cdp-mode on`.');
  }
}

/** Each step looks at what is there first, so running it again resumes, repairs or upgrades. */
export async function setup(options: BrowserFlags & { fileStore?: boolean }): Promise<void> {
  const choice = parseBrowserFlags(options);
  requireTerminal();
  const trust = openTrust();
  const { home } = trust;
  const { killed } = readIntact(trust);
  intro(`Genkan ${VERSION}`);

  const { installation, upgraded } = await installProgram(home);
  if (upgraded) {
    tell('success', `Upgraded ${appFolder(home)}.`, 'Reload Genkan on chrome://extensions, and restart your agents.');
  } else {
    tell('success', `Installed in ${appFolder(home)}.`);
  }
  const registered = await registerBrowsers(home, choice);
  const key = await ensureKey(trust, options.fileStore ?? false);
  await offerTrustedInput(trust);
  await configureAgents(home, serverFor(home, installation));
  if (killed) tell('warn', 'The kill switch is on. Release it with `genkan unkill`.');

  if (!registered) {
    outro('No browser can start Genkan yet. Start yours once, then run `genkan setup` again.');
    process.exitCode = EXIT.failed;
  } else if (await connectBrowser(trust, key)) {
    outro('Ready. Ask your agent to open a site: the browser will ask you about the agent, and then the site.');
  } else {
    outro('Finish in the browser when you like. `genkan doctor` shows what is left.');
  }
}
