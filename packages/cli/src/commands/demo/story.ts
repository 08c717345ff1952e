import type { Answer } from '../../testing/index.js';
import type { Shop } from './shop.js';

/** What the story is played with. */
export interface Stage {
  shop: Shop;
  /** A site that the person does not approve. */
  elsewhere: Shop;
  chapter(title: string): void;
  /** Calls a tool over MCP and gives the reply. `answer` is what the person clicks if they are asked. */
  call(tool: string, args?: Record<string, unknown>, answer?: Answer): Promise<string>;
}

function check(holds: unknown, what: string): asserts holds {
  if (!holds) throw new Error(`The demo expected that ${what}.`);
}

function refOf(snapshot: string, name: string): string {
  const ref = snapshot.split(`${JSON.stringify(name)} @`)[1]?.match(/^\w+/)?.[0];
  check(ref, `the snapshot would show ${name}`);
  return `@${ref}`;
}

/** An agent orders tea. Every claim is checked against what the sites themselves received. */
export async function play({ shop, elsewhere, chapter, call }: Stage): Promise<void> {
  chapter('A new site needs the person’s approval');
  await call('tab_open', { url: shop.origin }, 'allow');
  const form = await call('page_snapshot');

  chapter('Filling a form is free; sending it is confirmed');
  const address = '12 Lantern Lane';
  await call('page_fill', { ref: refOf(form, 'Deliver to'), value: address });
  await call('page_select', { ref: refOf(form, 'Tea'), value: 'Hojicha' }, 'allow');
  await call('page_click', { ref: refOf(form, 'Place order') }, 'allow');
  const [order, ...repeats] = shop.orders;
  check(
    order?.get('address') === address && order.get('tea') === 'Hojicha' && !repeats.length,
    'the shop would get one order',
  );

  chapter('The receipt shows an API key, which the agent does not get');
  const receipt = await call('page_text');
  check(receipt.includes('Your API key') && !receipt.includes(shop.apiKey.slice(-12)), 'the key would be masked');

  chapter('A site that the person declines is never contacted');
  const declined = await call('tab_open', { url: elsewhere.origin }, 'deny');
  check(declined.startsWith('SITE_NOT_ALLOWED') && elsewhere.visits() === 0, 'the site would be refused');

  chapter('One click stops every agent');
  await call('tab_close', { tabId: Number.parseInt(await ownTab(), 10) }, 'stop');
  check((await call('page_snapshot')).startsWith('BRIDGE_KILLED'), 'the kill switch would be on');

  async function ownTab(): Promise<string> {
    const line = (await call('tab_list')).split('\n').find((tab) => tab.includes(`${shop.origin}/order`));
    check(line, 'the shop’s tab would be listed');
    return line;
  }
}
