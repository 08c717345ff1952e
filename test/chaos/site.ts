import { type Site, serve } from '../support/index.js';

/** Each button of a tab is clicked once at most, so a tab and a button name one call. */
export const BUTTONS = 60;

// The report is synchronous, so an action that has ended has been seen even if the browser dies next.
const page = (tab: string): string => `<title>${tab}</title><h1>Tab ${tab}.</h1><input aria-label="Note">
  ${Array.from({ length: BUTTONS }, (_, index) => `<button id="b${index}">${index}</button>`).join('')}
  <script>
    function report(what) {
      const request = new XMLHttpRequest();
      request.open('POST', '/did?' + new URLSearchParams({ tab: document.title, what }), false);
      request.send();
    }
    addEventListener('click', ({ target }) => target.matches('button') && report(target.id));
    addEventListener('input', ({ target }) => target.value && report(target.value));
  </script>`;

/** A site whose pages report every click and every fill, as `<tab> <button or value>`. */
export function serveWitness(onAction: (action: string) => void): Promise<Site> {
  const query = (url = ''): URLSearchParams => new URLSearchParams(url.split('?')[1]);
  return serve({
    '/page': ({ url }, response) => response.end(page(query(url).get('tab') ?? '')),
    '/did': ({ url }, response) => {
      onAction(`${query(url).get('tab')} ${query(url).get('what')}`);
      response.end();
    },
  });
}
