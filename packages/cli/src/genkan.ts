#!/usr/bin/env node
import { isatty } from 'node:tty';
import { runHost, runMcp } from './long-running.js';

// npm only warns of an older Node, and setup would record it for the host and every agent.
if (Number.parseInt(process.versions.node, 10) < 26) {
  console.error(
    `genkan: This is Node ${process.versions.node}.\nInstall Node 26 or later, and run \`genkan setup\` with it.`,
  );
  process.exit(1);
}

// An agent or a browser is waiting for the first two, so they load nothing of the command line.
const args = process.argv.slice(2);
try {
  if (args[0] === 'host') await runHost(args[1]);
  else if (args.length ? args.join(' ') === 'mcp' : !isatty(0)) await runMcp();
  else await (await import('./program.js')).runCommandLine(args);
} catch (error) {
  process.exitCode = (await import('./terminal/failure.js')).reportFailure(error);
}
