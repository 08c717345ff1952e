import type { RequestListener } from 'node:http';
import type { Sandbox } from 'genkan/testing';

/** The id that the reply for a new tab starts with. */
export const idOf = (reply: string) => Number.parseInt(reply, 10);

export const redirectTo =
  (location: string): RequestListener =>
  (_, response) =>
    response.writeHead(302, { location }).end();

/** What Chrome itself says of a tab. */
export const chromeTab = (box: Sandbox, id: number) => box.evaluate((id) => chrome.tabs.get(id), id);

/** The value of an expression's worth of code in a tab, as its page would compute it. */
export const inTab = (box: Sandbox, tabId: number, property: 'draft' | 'title') =>
  box.evaluate(
    async (tabId, property) => {
      const func = (property: string) =>
        property === 'title' ? document.title : document.querySelector('textarea')?.value;
      return (await chrome.scripting.executeScript({ target: { tabId }, func, args: [property] }))[0]?.result;
    },
    tabId,
    property,
  );

/** Moves a tab as the person would from the address bar. */
export const personGoesTo = (box: Sandbox, id: number, url: string) =>
  box.evaluate((id, url) => chrome.tabs.update(id, { url }), id, url);

export const isDebugged = (box: Sandbox, id: number) =>
  box.evaluate(async (id) => (await chrome.debugger.getTargets()).some((t) => t.tabId === id && t.attached), id);

/** Freezes a background tab, as Chrome does to save energy. */
export async function freeze(box: Sandbox, tabId: number) {
  await box.evaluate(async (tabId) => {
    const reported = new Promise((resolve) =>
      chrome.tabs.onUpdated.addListener((id, { frozen }) => id === tabId && frozen && resolve(id)),
    );
    await chrome.debugger.attach({ tabId }, '1.3');
    await chrome.debugger.sendCommand({ tabId }, 'Page.setWebLifecycleState', { state: 'frozen' });
    await Promise.all([chrome.debugger.detach({ tabId }), reported]);
  }, tabId);
}
