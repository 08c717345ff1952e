import { expect, test } from 'vitest';
import { buildManifest } from './manifest.js';

test('an extension asks only for what its tools need', () => {
  const bare = buildManifest({ name: 'Bare', tools: [] }).permissions;
  const added = (scope, permissions) =>
    buildManifest({ name: 'One', tools: [{ definition: { scope }, permissions }] }).permissions.filter(
      (name) => !bare.includes(name),
    );
  expect(added('browser', ['cookies', 'tabs'])).toEqual(['cookies']);
  expect(added('page')).toEqual(['debugger', 'downloads', 'webRequest']);
});

test('an extension starts with no site access, and no page or other extension can reach it', () => {
  const manifest = buildManifest({ name: 'Bare', tools: [] });
  for (const key of ['host_permissions', 'content_scripts', 'web_accessible_resources']) {
    expect(manifest).not.toHaveProperty(key);
  }
  expect(manifest.externally_connectable).toEqual({ ids: [] });
});
