import { build } from 'esbuild';
import { ROOT } from './paths.js';

/** Bundles a page's script, which may use JSX and import the workspace's packages (React, Vue and so on). */
export async function bundle(source: string): Promise<string> {
  const { outputFiles } = await build({
    stdin: { contents: source, loader: 'tsx', resolveDir: ROOT },
    bundle: true,
    write: false,
    jsx: 'automatic',
    define: { 'process.env.NODE_ENV': '"production"' },
  });
  return outputFiles.map((file) => file.text).join('');
}
