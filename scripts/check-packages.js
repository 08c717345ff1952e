// Checks what each built package would publish, with publint and arethetypeswrong.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const folder = mkdtempSync(join(tmpdir(), 'genkan-packs-'));
try {
  const packed = execFileSync('npm', [
    'pack',
    '--workspaces',
    '--ignore-scripts',
    '--json',
    '--pack-destination',
    folder,
  ]);
  for (const { filename } of JSON.parse(packed)) {
    const tarball = join(folder, filename);
    execFileSync('npx', ['publint', 'run', tarball, '--strict'], { stdio: 'inherit' });
    execFileSync('npx', ['attw', tarball, '--profile', 'esm-only', '--format', 'table', '--no-summary'], {
      stdio: 'inherit',
    });
  }
} finally {
  rmSync(folder, { recursive: true });
}
