import { defineConfig } from 'tsup';

// A file a module, so that a consumer's bundler keeps only the modules that it uses.
export default defineConfig({
  entry: ['src/**/*.ts', '!src/**/*.test.ts'],
  bundle: false,
  format: 'esm',
  removeNodeProtocol: false,
});
