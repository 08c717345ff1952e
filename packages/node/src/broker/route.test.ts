import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { runs } from '../../../../test/support/runs.js';
import { addressOf, rememberTabs, route, type Whereabouts } from './route.js';

const work = { id: 'w', label: 'Work' };
const home = { id: 'h', label: 'Home' };

function go(tool: string, args: object, browsers: (typeof work)[], known: Partial<Whereabouts> = {}): string {
  try {
    const found = route(
      addressOf(tool, args),
      { current: undefined, used: new Set(), tabs: new Map(), ...known },
      browsers,
    );
    return 'browser' in found ? found.browser : found.absent.code;
  } catch (error) {
    return (error as { code: string }).code;
  }
}

test('one browser needs no name, and several do', () => {
  expect(go('tab_open', {}, [])).toBe('NOT_CONNECTED');
  expect(go('tab_open', {}, [work])).toBe('w');
  expect(go('tab_open', {}, [work, home], { current: 'w' })).toBe('BROWSER_AMBIGUOUS');
  expect(go('page_text', {}, [work, home])).toBe('BROWSER_AMBIGUOUS');
  expect(go('tab_open', { browser: ' home' }, [work, home])).toBe('h');
  expect(go('tab_open', { browser: 'School' }, [work, home])).toBe('BROWSER_NOT_FOUND');
});

test('a session stays with its browser, also while that one is away', () => {
  expect(go('page_text', {}, [work, home], { current: 'h' })).toBe('h');
  expect(go('tab_open', {}, [work], { current: 'h' })).toBe('BROWSER_NOT_FOUND');
  expect(go('page_text', { tabId: 9 }, [work], { used: new Set('h') })).toBe('BROWSER_NOT_FOUND');
});

test('a batch cannot span browsers', () => {
  const tabs = new Map([[1, new Set('w')]]);
  const step = { tool: 'page_text', args: { tabId: '1' } };
  expect(go('page_batch', { steps: [step] }, [work, home], { tabs, current: 'h' })).toBe('w');
  const steps = [step, { tool: 'tab_open', args: { browser: 'Home' } }];
  expect(go('page_batch', { steps }, [work, home], { tabs })).toBe('BROWSER_AMBIGUOUS');
});

test('a tab id goes only to the one browser that gave it', async () => {
  const id = fc.constantFrom('w', 'h');
  await fc.assert(
    fc.property(fc.uniqueArray(id, { minLength: 1 }), fc.subarray([work, home]), id, (givers, browsers, current) => {
      const tabs = new Map<number, Set<string>>();
      for (const giver of givers) rememberTabs(tabs, giver, { tabs: [{ tabId: 5 }] });
      const reachable = givers.length === 1 && browsers.some((browser) => browser.id === givers[0]);
      expect(go('page_click', { tabId: 5 }, browsers, { tabs, current })).toMatch(reachable ? givers[0] : /^[A-Z_]+$/);
    }),
    runs(100),
  );
});
