// npm runs this to build an install from a git URL. It also runs it for every `npx genkan` in a checkout, where building
// again would be slow, and would pull the files from under a server that is running.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

if (process.env.npm_command !== 'exec' || !existsSync('packages/cli/dist/extension/manifest.json')) {
  execSync('npm run --silent build', { stdio: ['ignore', 2, 2] });
}
