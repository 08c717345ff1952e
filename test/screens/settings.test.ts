import { execFile } from 'node:child_process';
import type { ServerResponse } from 'node:http';
import { promisify } from 'node:util';
import { originPattern } from '@genkan/core';
import { type Sandbox, type Screen, startSandbox } from 'genkan/testing';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { CLI, connectMcp, type Mcp, type Site, serve } from '../support/index.js';

let site: Site;
let box: Sandbox;
let mcp: Mcp;
let options: Screen;

beforeAll(async () => {
  site = await serve({ '/': '<title>Shop</title><button>Pay</button>' });
  box = await startSandbox({ sites: { [site.origin]: 'ask' } });
  mcp = await connectMcp(box);
  options = await box.openScreen('options.html');
});

afterAll(async () => {
  await mcp?.close();
  await box?.close();
  await site?.close();
});

const genkan = async (...args: string[]) =>
  (await promisify(execFile)(process.execPath, [CLI, ...args], { env: { GENKAN_HOME: box.home } })).stdout;
const shows = (screen: Screen, text: string) =>
  screen.waitFor((text) => document.body.textContent.includes(text), text);
const has = (screen: Screen, selector: string, wanted = true) =>
  screen.waitFor((selector, wanted) => !!document.querySelector(selector) === wanted, selector, wanted);
const action = (name: string) => `[data-action="${name}"]`;
/** A passkey works only in the tab that is in front. */
const toOptions = () => options.send('Page.bringToFront');

test('agents see the name that the browser is given', async () => {
  // These load late, and move the field.
  await has(options, '.health li');
  await has(options, '#audit [aria-disabled="false"]');
  await options.type('#label', '工作 <b>');
  await options.click(action('rename'));
  await expect.poll(async () => (await mcp.call('list_browsers')).text, { timeout: 10_000 }).toContain('工作 <b>');
});

test('a screen that was too busy to draw goes straight to the latest view', async () => {
  const held = Promise.withResolvers<ServerResponse>();
  site.routes['/hold'] = (_, response) => held.resolve(response);
  const busy = options.evaluate((url) => {
    globalThis.drawn = new Set();
    new MutationObserver(() => drawn.add(document.documentElement.lang)).observe(document.documentElement, {
      attributes: true,
    });
    const request = new XMLHttpRequest();
    request.open('GET', url, false);
    request.send();
  }, site.url('/hold'));
  const response = await held.promise;
  for (const language of ['zh_CN', 'zh_TW', 'en']) {
    await genkan('lang', 'set', language);
    // The worker has heard of it once a call is served, and the next command outlasts the gap between views.
    await mcp.ok('tab_list');
    await genkan('status');
  }
  response.end();
  await busy;
  await expect.poll(() => options.evaluate('[...drawn]')).toEqual(['en']);
});

test('the language follows genkan lang, and the other way round', async () => {
  await genkan('lang', 'set', 'zh_CN');
  await shows(options, '停止所有智能体');
  await genkan('lang', 'set', 'zh_TW');
  await shows(options, '停止所有代理程式');
  expect(await options.evaluate('document.documentElement.lang')).toBe('zh-TW');

  await options.evaluate(() => {
    const select = document.querySelector('select');
    select.value = 'en';
    select.dispatchEvent(new Event('change'));
  });
  await shows(options, 'Stop all agents');
  await expect.poll(() => genkan('lang', '--json'), { timeout: 10_000 }).toContain('"en"');
});

test('the popup shows an agent, takes its tab back, and stops and resumes it', async () => {
  await mcp.ok('tab_open', { url: site.url('/') });
  const popup = await box.openScreen('popup.html');
  await shows(popup, 'tab_open');
  await shows(popup, 'Shop');
  await popup.click(action('take-back'));
  await has(popup, action('take-back'), false);

  await popup.click(action('stop'));
  await shows(popup, 'All agents are stopped');
  expect((await mcp.call('tab_list')).text).toMatch(/^BRIDGE_KILLED/);

  await popup.click(action('release'));
  await has(popup, action('stop'));
  await expect.poll(async () => (await mcp.call('tab_list')).text).toContain(site.origin);
  await popup.close();
});

test('a site is added as it is typed, trusted, made read-only and removed', async () => {
  await toOptions();
  const origin = 'http://localhost:8123';
  const row = `[data-origin="${origin}"]`;
  await box.consentTo([originPattern(origin)]);
  await options.type('[name="site"]', ' localhost:8123/cart ');
  await options.click(action('site-add'));
  for (const level of ['act', 'read']) {
    await options.click(`${row} ${action(`level-${level}`)}`);
    await has(options, `${row} ${action(`level-${level}`)}[aria-pressed="true"]`);
    expect((await box.view()).policy.trustedSites).toEqual(level === 'act' ? [origin] : []);
  }
  await options.click(`${row} ${action('site-remove')}`);
  await has(options, row, false);
});

test('policy is loosened with the passkey, tightened freely, and rolled back', async () => {
  await toOptions();
  const isEvalListed = async () => (await mcp.client.listTools()).tools.some(({ name }) => name === 'page_eval');
  for (const [warning, listed] of [
    ['gives agents more power', true],
    ['gives agents no more power', false],
  ] as const) {
    await options.click('[name="pageEval"]');
    await shows(options, `This ${warning}`);
    await options.click(action('policy-apply'));
    await has(options, action('policy-apply'), false);
    await expect.poll(isEvalListed).toBe(listed);
  }
  await options.click(action('policy-history'));
  await options.click(`[data-revision]:first-child ${action('policy-rollback')}`);
  await has(options, '[name="pageEval"]:checked');
  await expect.poll(isEvalListed).toBe(true);
});

test('the page goes on working after the worker is stopped', async () => {
  await box.stopWorker();
  await genkan('lang', 'set', 'zh_CN');
  await shows(options, '已配对');
  await genkan('lang', 'set', 'en');
  await shows(options, 'Paired');
});

test('both logs show what happened', async () => {
  await options.click(action('audit-refresh'));
  for (const log of ['host-log', 'ring-log']) {
    const entries = () => options.evaluate(`document.querySelector('[aria-labelledby="${log}"]').innerText`);
    await expect.poll(entries, { timeout: 10_000 }).toContain('site_changed');
  }
});

test('a client is revoked', async () => {
  await options.click(action('client-revoke'));
  await shows(options, 'No program is paired yet.');
  expect((await mcp.call('tab_list')).text).toMatch(/^CLIENT_NOT_PAIRED/);
});

test('passkeys are forgotten, and a new one is added', async () => {
  await toOptions();
  await options.click('#passkeys summary');
  await options.click(action('passkeys-forget'));
  await shows(options, 'This browser has no passkey yet.');
  await options.click(action('enroll'));
  await has(options, '#passkeys time');
  expect((await box.view()).profile?.passkeys).toHaveLength(1);
});
