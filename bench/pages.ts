import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { ROOT, type Site, serve } from '../test/support/index.js';

const GIVEN = ['Ada', 'Bela', 'Chen', 'Dara', 'Emre', 'Farah', 'Goro', 'Hana', 'Ines', 'Jon', 'Kofi', 'Lena'];
const FAMILY = ['Abe', 'Berg', 'Costa', 'Diaz', 'Egan', 'Fox', 'Gray', 'Holm', 'Ito', 'Joshi', 'Kim', 'Lund'];
const STATUSES = ['Paid', 'Pending', 'Shipped', 'Refunded'];
const COUNTRIES = ['Canada', 'Ghana', 'Japan', 'Norway', 'Peru'];
const TYPES: Record<string, string> = {
  '.css': 'text/css',
  '.js': 'text/javascript',
  '.svg': 'image/svg+xml',
  '.png': 'image/png',
};
const ELEMENTS_PER_ROW = 10;

const draw = (seed: string, below: number): number => createHash('sha256').update(seed).digest().readUInt32LE() % below;
const pick = (seed: string, from: string[]): string => from[draw(seed, from.length)] as string;
const person = (seed: string): string => `${pick(`${seed}g`, GIVEN)} ${pick(`${seed}f`, FAMILY)}`;
const page = (title: string, body: string): string =>
  `<!doctype html><html lang="en"><title>${title}</title><main><h1>${title}</h1>${body}</main></html>`;

/** What the form page computes from all that was entered, so that a reader can tell that every step took effect. */
function checksum(values: string[]): number {
  return [...values.join()].reduce((sum, char) => (sum * 31 + char.charCodeAt(0)) % 99_991, 7);
}

const FORM = page(
  'Checkout',
  `<form>
    ${['Name', 'Email', 'Street', 'City'].map((name) => `<p><label>${name} <input name="${name}"></label></p>`).join('')}
    <p><label>Country <select name="country"><option>Choose${COUNTRIES.map((name) => `<option>${name}`).join('')}</select></label></p>
    <p><label><input type="checkbox" name="terms"> Accept the terms</label></p>
    <button>Place order</button>
  </form>
  <script>
    document.forms[0].onsubmit = (event) => {
      event.preventDefault();
      const code = (${checksum})([...new FormData(event.target).values()]);
      event.target.outerHTML = '<p role="status">Order received: ' + code + '.</p>';
    };
  </script>`,
);

const WIDGETS = page(
  'Widgets',
  `<button onclick="clicks.textContent = 'Clicked ' + ++window.count + ' times.'">Add one</button><p id="clicks"></p>
  <label>Note <input oninput="echo.textContent = 'Noted ' + this.value + '.'"></label><p id="echo"></p>
  <script>window.count = 0</script>`,
);

/** What to enter in the form, and the line that the page then shows. */
export function formEntry(seed: string): { fields: Record<string, string>; country: string; receipt: string } {
  const Name = person(seed);
  const fields = {
    Name,
    Email: `${Name.toLowerCase().replace(' ', '.')}@example.test`,
    Street: `${draw(`${seed}n`, 200) + 1} ${pick(`${seed}s`, FAMILY)} Road`,
    City: `${pick(`${seed}c`, FAMILY)}ton`,
  };
  const country = pick(seed, COUNTRIES);
  return { fields, country, receipt: `Order received: ${checksum([...Object.values(fields), country, 'on'])}.` };
}

/** A table of orders with about this many elements, and the texts that a whole snapshot of it must hold. */
export function ordersPage(seed: string, elements: number): { html: string; texts: string[] } {
  const orders = Array.from({ length: elements / ELEMENTS_PER_ROW }, (_, row) => ({
    id: 1000 + row,
    customer: person(`${seed}${row}`),
    status: pick(`${seed}${row}s`, STATUSES),
    total: `$${(draw(`${seed}${row}t`, 500_000) / 100).toFixed(2)}`,
  }));
  const rows = orders.map(
    ({ id, customer, status, total }) =>
      `<tr><td><input type="checkbox" aria-label="Select order ${id}"></td><td><a href="/order/${id}">#${id}</a></td>` +
      `<td>${customer}</td><td>${status}</td><td>${total}</td><td><button>Edit</button></td></tr>`,
  );
  const head = ['Select', 'Order', 'Customer', 'Status', 'Total', 'Actions'].map((name) => `<th>${name}</th>`).join('');
  return {
    html: page('Orders', `<table><thead><tr>${head}</tr></thead><tbody>${rows.join('')}</tbody></table>`),
    texts: orders.flatMap(({ id, customer, status, total }) => [
      `Select order ${id}`,
      `#${id}`,
      customer,
      status,
      total,
      'Edit',
    ]),
  };
}

/** The table of orders with something for every tool, and more of each the larger `size` is. `say` shows what happened. */
function workshopPage(size: number): string {
  const widgets = `<p id="said">Nothing yet.</p>
    <p><button onclick="say('clicked')" onmouseover="say('hovered')">Press</button></p>
    <p><button onclick="say('answered ' + confirm('Sure?'))">Ask</button></p>
    <p><textarea aria-label="Note" oninput="say('filled ' + value.length)" onkeydown="say('pressed ' + event.key)"></textarea></p>
    <p><select aria-label="Item" onchange="say('chose ' + value)">${Array.from({ length: size / 10 }, (_, n) => `<option>Item ${n}`).join('')}</select></p>
    <p><input type="file" aria-label="File" onchange="say('got ' + files[0].size); value = ''"></p>
    <p><span role="button" draggable="true" ondragstart="event.dataTransfer.setData('text', 'card')">Card</span></p>
    <p><span role="button" ondragover="event.preventDefault()" ondrop="event.preventDefault(); say('dropped')">Tray</span></p>
    <script>
      const say = (what) => { said.textContent = 'The page saw: ' + what + '.' };
      const repeat = (count, work) => Array.from({ length: count }, (_, n) => work(n));
      onscroll = () => say('scrolled');
      localStorage.clear();
      repeat(${size / 10}, (n) => localStorage.setItem('key' + n, 'value ' + n));
      repeat(${size / 100}, (n) => { document.cookie = 'cookie' + n + '=value; max-age=600' });
      async function chatter() {
        repeat(${size / 10}, (n) => console.log('Message', n));
        await Promise.all(repeat(${size / 100}, (n) => fetch('/ping?' + n)));
        say('chattered');
      }
    </script>
    <p><button onclick="chatter()">Chatter</button></p>
    <script src="/webmcp.js"></script>
    <script>
      repeat(${size / 100}, (n) => document.modelContext.registerTool({ name: 'echo' + n, description: 'Echoes.', execute: (args) => args }));
    </script>`;
  return ordersPage('tools', size).html.replace('</h1>', () => `</h1>${widgets}`);
}

/** The benchmark's site: generated pages, and under `/docs/` the real pages in `docs`. */
export async function serveSite(docs: string): Promise<Site> {
  return serve({
    '/blank': page('Blank', ''),
    '/form': FORM,
    '/widgets': WIDGETS,
    '/orders': (request, response) => {
      const query = new URLSearchParams(request.url?.split('?')[1]);
      response.end(ordersPage(query.get('seed') ?? '', Number(query.get('elements'))).html);
    },
    '/workshop': (request, response) => {
      response.end(workshopPage(Number(new URLSearchParams(request.url?.split('?')[1]).get('size'))));
    },
    '/ping': '',
    '/webmcp.js': await readFile(join(ROOT, 'node_modules/@mcp-b/webmcp-polyfill/dist/index.iife.js'), 'utf8'),
    '*': async (request, response) => {
      const path = new URL(request.url ?? '/', 'http://site').pathname;
      const body =
        path.startsWith('/docs/') && (await readFile(join(docs, path.slice('/docs/'.length))).catch(() => false));
      // A real page may name other sites, and none is to be contacted.
      response.setHeader('content-security-policy', "default-src 'self' 'unsafe-inline' data:");
      response.writeHead(body ? 200 : 404, { 'content-type': TYPES[extname(path)] ?? 'text/html; charset=utf-8' });
      response.end(body || '');
    },
  });
}
