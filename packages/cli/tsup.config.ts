import { existsSync, readdirSync, rmSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { defineConfig, type Options } from 'tsup';

// Chunk names change with their content, and the declarations in the same folder must stay.
for (const file of existsSync('dist') ? readdirSync('dist') : []) {
  if (file.endsWith('.js')) rmSync(`dist/${file}`);
}

/** esbuild keeps all of zod, with every locale, for `import { z }`. For a namespace import it keeps only what is used. */
const shakeZod: NonNullable<Options['esbuildPlugins']>[number] = {
  name: 'shake-zod',
  setup(build) {
    build.onLoad({ filter: /\.(m?js|ts)$/ }, async ({ path }) => {
      const source = await readFile(path, 'utf8');
      const contents = source.replace(/^import \{ z \} from/m, 'import * as z from');
      return contents === source ? undefined : { contents, loader: 'default' };
    });
  },
};

// Every file lands directly in dist, so that `import.meta.url` names the same folder in each.
export default defineConfig([
  {
    // The program holds all but its native modules, and each command loads only its own chunks.
    entry: { genkan: 'src/genkan.ts' },
    format: 'esm',
    target: 'node26',
    splitting: true,
    minify: true,
    removeNodeProtocol: false,
    noExternal: [/^(?!koffi$|@napi-rs\/keyring$)/],
    external: ['koffi', '@napi-rs/keyring'],
    // Bundled CommonJS packages load Node's own modules with `require`.
    banner: {
      js: "import { createRequire as __createRequire } from 'node:module';const require = __createRequire(import.meta.url);",
    },
    esbuildPlugins: [shakeZod],
    esbuildOptions(options) {
      options.mainFields = ['module', 'main'];
      options.alias = { '@modelcontextprotocol/server/_shims': './mcp-shims.js' };
    },
  },
  {
    // The library shares its user's copy of the other packages.
    entry: { testing: 'src/testing/index.ts' },
    format: 'esm',
    target: 'node26',
    splitting: false,
    removeNodeProtocol: false,
  },
]);
