import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Sandbox, type Screen, startSandbox } from 'genkan/testing';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { connectMcp, type Mcp, type Site, serve } from '../support/index.js';

const MARKUP = '<img src=x><h1>Safe</h1>';
const ALLOW = '[data-choice="allow"]';
const KEYS = {
  Enter: { windowsVirtualKeyCode: 13, text: '\r' },
  Tab: { windowsVirtualKeyCode: 9 },
  Escape: { windowsVirtualKeyCode: 27 },
  a: { windowsVirtualKeyCode: 65, text: 'a' },
};

let site: Site;
let box: Sandbox;
let mcp: Mcp;

beforeAll(async () => {
  site = await serve({
    '/': `<meta charset="utf-8"><title>Shop</title>
      <button id="pay" onclick="fetch('/paid')">Pay</button>
      <button id="odd" aria-label="${MARKUP}">?</button>
      <input id="file" type="file" onchange="this.files[0].text().then((text) => (out.textContent = text))"><p id="out">`,
    '/paid': 'ok',
  });
  box = await startSandbox({ sites: { [site.origin]: 'ask' }, policy: { pageEval: true, fileUpload: true } });
  mcp = await connectMcp(box);
  await mcp.ok('tab_open', { url: site.url('/') });
});

afterAll(async () => {
  await mcp?.close();
  await box?.close();
  await site?.close();
});

/** Makes a call, hands its prompt to `person`, and gives the reply. Unless they answer it, the prompt is denied. */
async function callWithPrompt(
  tool: string,
  args: Record<string, unknown>,
  person: (screen: Screen) => Promise<unknown>,
) {
  let played: Promise<unknown> | undefined;
  box.onPrompt = async ({ screen }) => {
    played = person(screen);
    return (await played.catch(() => 'deny')) === 'allow' ? 'allow' : 'deny';
  };
  const { text } = await mcp.call(tool, args);
  if (!played) throw new Error(`There was no prompt. The reply was: ${text}`);
  await played;
  return text;
}

const pay = (person: (screen: Screen) => Promise<unknown>) =>
  callWithPrompt('page_click', { selector: '#pay' }, person);
const armed = (screen: Screen) => screen.waitFor(`!!document.querySelector('${ALLOW}[aria-disabled="false"]')`);
const keyDown = (screen: Screen, key: keyof typeof KEYS, more = {}) =>
  screen.send('Input.dispatchKeyEvent', { type: 'keyDown', key, ...KEYS[key], ...more });
/** For a key that closes the window, which may go before it has acknowledged the key. */
const lastKey = (screen: Screen, key: keyof typeof KEYS) => keyDown(screen, key).catch(() => {});
const isGone = async () => (await box.view()).prompts.length === 0;

test('typing that lands in a prompt denies it, and so does Escape', async () => {
  for (const key of ['Enter', 'Escape'] as const) {
    const reply = await pay(async (screen) => {
      await armed(screen);
      await keyDown(screen, 'a');
      await lastKey(screen, key);
      await expect.poll(isGone, { timeout: 10_000 }).toBe(true);
    });
    expect(reply).toMatch(/^USER_DENIED: The person declined/);
  }
});

test('an early press, a double click, a held key and a scripted click approve nothing', async () => {
  const reply = await pay(async (screen) => {
    const point = await screen.evaluate((selector) => {
      const { x, y } = document.querySelector(selector).getBoundingClientRect();
      return { x: x + 20, y: y + 20 };
    }, ALLOW);
    const mouse = (type: string, clickCount = 1) =>
      screen.send('Input.dispatchMouseEvent', { type, button: 'left', clickCount, ...point });
    await screen.evaluate(`clicks = 0; document.querySelector('${ALLOW}').addEventListener('click', () => clicks++)`);

    // Typing starts the wait again, so this press begins too early and ends once the button is armed.
    await Promise.all([keyDown(screen, 'a'), mouse('mousePressed')]);
    await armed(screen);
    await mouse('mouseReleased');

    await mouse('mousePressed', 2);
    await mouse('mouseReleased', 2);

    await screen.evaluate(`document.querySelector('${ALLOW}').focus()`);
    await keyDown(screen, 'Enter', { autoRepeat: true });

    await keyDown(screen, 'Tab');
    await screen.evaluate(`document.querySelector('${ALLOW}').click()`);

    expect(await screen.evaluate('clicks')).toBe(4);
    expect(await isGone()).toBe(false);
  });
  expect(reply).toMatch(/^USER_DENIED/);
  expect(JSON.stringify(site.requests)).not.toContain('/paid');
});

test('the keyboard alone can approve', async () => {
  await pay(async (screen) => {
    await armed(screen);
    await keyDown(screen, 'Tab', { modifiers: 8 });
    await lastKey(screen, 'Enter');
    await expect.poll(isGone, { timeout: 10_000 }).toBe(true);
  });
  await expect.poll(() => JSON.stringify(site.requests)).toContain('/paid');
});

test('markup in a target stays text', async () => {
  await callWithPrompt('page_click', { selector: '#odd' }, async (screen) => {
    const text = await screen.text();
    expect(text).toContain(`button "${MARKUP}"`);
    expect(text).toContain(site.origin);
    expect(await screen.evaluate('document.querySelectorAll("main img, h1").length')).toBe(1);
  });
});

test('long code is shown whole, with its hidden characters spelled out', async () => {
  const code = `1 // \u202Eharmless${'\n'.repeat(200)}theEnd()`;
  await callWithPrompt('page_eval', { code }, async (screen) => {
    const text = await screen.text();
    expect(text).toContain(code.replace('\u202E', '⟨U+202E⟩'));
    expect(text).toContain('Lines: 201. Scroll to read it all.');
  });
});

test('a passkey that fails is reported, and no click stands in for it', async () => {
  const reply = await callWithPrompt('page_eval', { code: '6 * 7' }, async (screen) => {
    // Somebody else's authenticator, which does not hold the passkey.
    await screen.send('WebAuthn.disable');
    await screen.send('WebAuthn.enable');
    await screen.send('WebAuthn.addVirtualAuthenticator', {
      options: { protocol: 'ctap2', transport: 'usb', hasUserVerification: true, isUserVerified: true },
    });
    for (const _ of ['first try', 'second try']) {
      await screen.click(ALLOW);
      await screen.waitFor(() =>
        document.querySelector('[role="alert"]')?.textContent.includes('nothing was approved'),
      );
    }
    expect(await isGone()).toBe(false);
  });
  expect(reply).toMatch(/^USER_DENIED/);
});

test('an upload waits for the person to pick the file', async () => {
  const path = join(box.home, 'picked.txt');
  await writeFile(path, 'chosen by hand');
  await callWithPrompt('page_upload', { selector: '#file' }, async (screen) => {
    expect(await screen.evaluate(`document.querySelector('${ALLOW}').ariaDisabled`)).toBe('true');
    await screen.pickFile('input[type="file"]', path);
    return 'allow';
  });
  await mcp.ok('page_wait_for', { text: 'chosen by hand' });
});

/** Answers as a faulty screen might, and gives the code of the worker's refusal. */
const answerWith = (screen: Screen, params: object) =>
  screen.evaluate(
    async (params) =>
      (await chrome.runtime.sendMessage({ screen: 'prompt_answer', params: { id: location.hash.slice(1), ...params } }))
        .error?.code,
    params,
  );

test('a prompt is answered only from its own window, and only with what it offers', async () => {
  const reply = await pay(async (screen) => {
    const id = await screen.evaluate<string, []>('location.hash.slice(1)');
    await expect(box.request('prompt_answer', { id, choice: 'allow' })).rejects.toThrow(/no longer open/);
    expect(await answerWith(screen, { choice: 'read' })).toBe('USER_DENIED');
  });
  expect(reply).toMatch(/^USER_DENIED/);
});

test("a file that was not picked in the prompt's window is refused", async () => {
  await callWithPrompt('page_upload', { selector: '#file' }, async (screen) => {
    expect(await answerWith(screen, { choice: 'allow', file: { name: 'a', url: site.url('/paid') } })).toBe(
      'INVALID_ARGUMENT',
    );
  });
});

test.each(['no touch', 'a touch for something else'])('%s does not run code', async (touch) => {
  const reply = await callWithPrompt('page_eval', { code: '6 * 7' }, async (screen) => {
    const presence =
      touch === 'no touch'
        ? undefined
        : await screen.evaluate(async () => {
            const act = { type: 'page', tool: 'page_eval', origin: null, payload: 'a'.repeat(64) };
            const { value } = await chrome.runtime.sendMessage({ screen: 'presence_begin', params: { act } });
            const publicKey = PublicKeyCredential.parseRequestOptionsFromJSON(value.options);
            return { requestId: value.requestId, assertion: (await navigator.credentials.get({ publicKey })).toJSON() };
          });
    // The answer closes the window, perhaps before its reply is read.
    await answerWith(screen, { choice: 'allow', presence }).catch(() => {});
  });
  expect(reply).toMatch(/^USER_DENIED: The person declined/);
});

test("an agent cannot name a prompt's tab", async () => {
  await pay(async (screen) => {
    const tabId = await screen.evaluate(async () => (await chrome.tabs.getCurrent()).id);
    expect((await mcp.call('tab_focus', { tabId })).text).toMatch(/^TAB_NOT_FOUND/);
    expect(await mcp.ok('tab_list')).not.toContain(tabId);
  });
});
