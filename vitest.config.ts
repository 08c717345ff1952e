import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['packages/*/src/**/*.test.ts', 'test/**/*.test.ts'],
    testTimeout: 60_000,
    hookTimeout: 90_000,
    // A poll ends as soon as it holds. The default of one second is too short for a busy machine.
    expect: { poll: { timeout: 20_000 } },
    maxWorkers: 2,
    // Built packages load as they do for a user, without Vite's transform.
    server: { deps: { external: [/\/packages\/[\w-]+\/dist\//] } },
  },
});
