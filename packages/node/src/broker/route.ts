import { browserTools, GenkanError, LIMITS } from '@genkan/core';
import type { BrowserInfo } from './types.js';

/** What a call says about where it should run. */
export interface Address {
  /** Labels, as the `browser` argument gives them. */
  labels: string[];
  tabIds: number[];
  /** Whether the tool takes a `browser` argument, and so does not mean the session's current tab. */
  choosable: boolean;
}

/** What is known about where a session has worked. */
export interface Whereabouts {
  /** The browser of the session's current tab. */
  current: string | undefined;
  /** Every browser that the session has called. */
  used: ReadonlySet<string>;
  /** The browsers that have given the broker each tab id. */
  tabs: ReadonlyMap<number, ReadonlySet<string>>;
}

/** A browser's id, or the refusal to give if the one that is meant does not connect soon. */
export type Route = { browser: string } | { absent: GenkanError };

const field = (value: unknown, key: string): unknown => (value as Record<string, unknown> | null | undefined)?.[key];
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const takesBrowser = (name: unknown): boolean =>
  browserTools.some((tool) => tool.name === name && 'browser' in tool.input.shape);
const tabIdsIn = (values: unknown[]): number[] =>
  values.map((value) => Number(field(value, 'tabId') ?? Number.NaN)).filter(Number.isInteger);

/** A batch runs in one browser, so its steps are part of its address. */
export function addressOf(tool: string, args: unknown): Address {
  const calls = [{ tool, args }, ...(tool === 'page_batch' ? listOf(field(args, 'steps')) : [])];
  return {
    labels: calls
      .filter((call) => takesBrowser(field(call, 'tool')))
      .map((call) => field(field(call, 'args'), 'browser'))
      .filter((label): label is string => typeof label === 'string' && label !== ''),
    tabIds: tabIdsIn(calls.map((call) => field(call, 'args'))),
    choosable: takesBrowser(tool),
  };
}

/** Notes which browser the tab ids in an output came from. */
export function rememberTabs(tabs: Map<number, Set<string>>, browser: string, output: unknown): void {
  for (const tabId of tabIdsIn([output, ...listOf(field(output, 'tabs'))])) {
    tabs.set(tabId, (tabs.get(tabId) ?? new Set<string>()).add(browser));
  }
  for (const tabId of tabs.keys()) {
    if (tabs.size <= LIMITS.rememberedTabs) break;
    tabs.delete(tabId);
  }
}

const notConnected = (): GenkanError =>
  new GenkanError(
    'NOT_CONNECTED',
    'No browser is connected.',
    'Ask the person to open the browser that has the Genkan extension, or to run `genkan doctor`.',
  );

const labelsOf = (browsers: readonly BrowserInfo[]): string =>
  browsers.map(({ label }) => JSON.stringify(label)).join(', ');

const ambiguous = (message: string, browsers: readonly BrowserInfo[]): GenkanError =>
  new GenkanError(
    'BROWSER_AMBIGUOUS',
    message,
    `Call tab_open or tab_list with browser set to one of ${labelsOf(browsers)}.`,
  );

function named(label: string, browsers: readonly BrowserInfo[]): string[] {
  const fold = (text: string): string => text.normalize().trim().toLowerCase();
  const exact = browsers.filter((browser) => browser.label === label || browser.id === label);
  return (exact.length ? exact : browsers.filter((browser) => fold(browser.label) === fold(label))).map(({ id }) => id);
}

/**
 * Decides which browser a call is for. It never guesses, and never lets one browser stand in for another that is away.
 * @throws `BROWSER_AMBIGUOUS` or `BROWSER_NOT_FOUND`.
 */
export function route(address: Address, known: Whereabouts, browsers: readonly BrowserInfo[]): Route {
  if (browsers.length === 0) return { absent: notConnected() };
  const connected = browsers.map(({ id }) => id);
  const meant = new Set<string>();

  for (const label of address.labels) {
    const matches = named(label, browsers);
    if (matches.length === 0) {
      const message = `No connected browser is called ${JSON.stringify(label.slice(0, 80))}.`;
      return { absent: new GenkanError('BROWSER_NOT_FOUND', message, `Use one of ${labelsOf(browsers)}.`) };
    }
    for (const id of matches) meant.add(id);
  }
  for (const tabId of address.tabIds) {
    // An id that no output held, such as a popup's, can only have come from a browser that the session has called.
    for (const id of known.tabs.get(tabId) ?? (known.used.size ? known.used : connected)) meant.add(id);
  }
  if (meant.size > 1) throw ambiguous('The call could mean a tab in more than one browser.', browsers);

  if (meant.size === 0 && browsers.length > 1 && (address.choosable || known.current === undefined)) {
    throw ambiguous(`${browsers.length} browsers are connected, and the call names none.`, browsers);
  }
  const [browser = known.current ?? connected[0]] = meant;
  if (browser !== undefined && connected.includes(browser)) return { browser };
  return {
    absent: new GenkanError(
      'BROWSER_NOT_FOUND',
      'The browser that this call is for is no longer connected.',
      `Ask the person to open it, or call tab_open with browser set to one of ${labelsOf(browsers)}.`,
    ),
  };
}
