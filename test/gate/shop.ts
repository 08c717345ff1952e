import { createBroker } from '@genkan/node';
import { startSandbox } from 'genkan/testing';
import { afterAll, afterEach, beforeAll, beforeEach } from 'vitest';
import { serve } from '../support/index.js';

// The report is synchronous, so it has arrived by the time that a click is answered.
const PAGE = `<!doctype html><title>Shop</title>
<script>
  function report(what) {
    const request = new XMLHttpRequest();
    request.open('GET', '/bought?' + what, false);
    request.send();
  }
</script>
<label>Note <input id="note"></label>
<button id="buy" onclick="report('buy')">Buy</button>
<button id="tip" onclick="report('tip')">Tip</button>
<a id="next" href="/next" onclick="report('link')">Next</a>`;

/** One browser for a file of tests. Each test gets a new session, and opens shops at new origins. */
export function shopsForFile(options = {}) {
  const sites = [];
  const world = {
    box: undefined,
    broker: undefined,
    session: undefined,
    /** A new site, approved at `level` if one is given. `bought` is what its buttons reported. */
    async shop(level) {
      const bought = [];
      const site = await serve({
        '/': PAGE,
        '/next': '<title>Next</title><p>The next page</p>',
        '/bought': (request, response) => {
          bought.push(request.url.split('?')[1]);
          response.end();
        },
      });
      sites.push(site);
      if (level) await world.box.setSite(site.origin, level);
      return { ...site, bought };
    },
    /** A new site, open in the session's current tab. */
    async enter(level) {
      const shop = await world.shop(level);
      const { tabId } = await world.session.call('tab_open', { url: shop.origin });
      return { ...shop, tabId };
    },
    /** `ok`, or the code of the refusal. */
    outcome: (name, args, callOptions = {}) =>
      world.session.call(name, args, callOptions).then(
        () => 'ok',
        (error) => error.code ?? error,
      ),
    kinds: () => world.box.prompts.map(({ kind }) => kind),
    answer: (choice) => {
      world.box.onPrompt = async () => choice;
    },
  };
  beforeAll(async () => {
    world.box = await startSandbox(options);
    world.broker = await createBroker({ home: world.box.home });
  });
  beforeEach(() => {
    world.box.prompts.length = 0;
    world.answer('deny');
    world.session = world.broker.session({ label: 'shopper' });
  });
  afterEach(() => world.session.close());
  afterAll(async () => {
    await world.broker?.close();
    await Promise.all([world.box?.close(), ...sites.map((site) => site.close())]);
  });
  return world;
}
