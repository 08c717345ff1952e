import { expect, test } from 'vitest';
import { buildManifest } from './manifest.js';

test('an extension asks only for what its tools need', () => {
  const bare = buildManifest({ name: 'Bare', tools: [{}] });
  const wide = buildManifest({
    name: 'Wide',
    tools: [{ permissions: ['debugger', 'tabs'] }, { permissions: ['debugger', 'cookies'] }],
  });
  expect(bare.permissions).toEqual(['alarms', 'nativeMessaging', 'offscreen', 'scripting', 'storage', 'tabs']);
  expect(wide.permissions.filter((name) => !bare.permissions.includes(name))).toEqual(['cookies', 'debugger']);
});

test('an extension starts with no site access, and no page or other extension can reach it', () => {
  const manifest = buildManifest({ name: 'Bare', tools: [] });
  for (const key of ['host_permissions', 'content_scripts', 'web_accessible_resources']) {
    expect(manifest).not.toHaveProperty(key);
  }
  expect(manifest.externally_connectable).toEqual({ ids: [] });
});
