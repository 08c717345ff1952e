import { existsSync, readdirSync, rmSync } from 'node:fs';
import { defineConfig } from 'tsup';

// Chunk names change with their content, and the declarations in the same folder must stay.
for (const file of existsSync('dist') ? readdirSync('dist') : []) {
  if (file.endsWith('.js')) rmSync(`dist/${file}`);
}

// Every file lands directly in dist, so that `import.meta.url` names the same folder in each.
export default defineConfig([
  {
    // The program holds all but its native modules, and each command loads only its own chunks.
    entry: { genkan: 'src/genkan.ts' },
    format: 'esm',
    target: 'node20',
    splitting: true,
    removeNodeProtocol: false,
    noExternal: [/^@genkan\//],
    external: ['koffi', '@napi-rs/keyring'],
    // Bundled CommonJS packages load Node's own modules with `require`.
    banner: {
      js: "import { createRequire as __createRequire } from 'node:module';const require = __createRequire(import.meta.url);",
    },
    esbuildOptions(options) {
      options.mainFields = ['module', 'main'];
    },
  },
  {
    // The library shares its user's copy of the other packages.
    entry: { testing: 'src/testing/index.ts' },
    format: 'esm',
    target: 'node20',
    splitting: false,
    removeNodeProtocol: false,
  },
]);
