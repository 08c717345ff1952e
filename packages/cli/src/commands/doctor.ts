import { type BrowserFlags, parseBrowserFlags } from '../browser-flags.js';
import { hasFailed, runChecks } from '../doctor/checks.js';
import { runFixes } from '../doctor/fix.js';
import { EXIT } from '../terminal/failure.js';
import { sayChecks, sayJson } from '../terminal/output.js';
import { openTrust, type ReportOptions } from '../trust.js';

export async function doctor(options: BrowserFlags & ReportOptions & { fix?: boolean }): Promise<void> {
  const choice = parseBrowserFlags(options);
  const trust = openTrust();
  const checks = [...(options.fix ? await runFixes(trust, choice) : []), ...(await runChecks(trust, choice))];
  const ok = !hasFailed(checks);
  if (options.json) sayJson({ ok, checks });
  else sayChecks(checks);
  if (!ok) process.exitCode = EXIT.failed;
}
