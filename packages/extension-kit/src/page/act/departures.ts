import type { Outcome } from './actions.js';

/** Whether a link or a form with this `target` opens a tab. */
export function opensTab(target: string | null | undefined): boolean {
  const name = target || document.querySelector('base[target]')?.getAttribute('target');
  if (!name || /^_(?:self|top|parent)$/i.test(name) || name === window.name) return false;
  return !document.querySelector(`:is(iframe,frame)[name="${CSS.escape(name)}"]`);
}

function afterClick(event: MouseEvent, link: HTMLAnchorElement): Outcome['expects'] {
  if (event.button === 2 || !/^(?:https?|blob|data):/.test(link.href)) return undefined;
  if (link.hasAttribute('download')) return 'download';
  if (event.button === 1 || event.ctrlKey || event.metaKey || event.shiftKey || opensTab(link.target)) return 'tab';
  return /^_(?:top|parent)$/i.test(link.target) && window !== top ? 'navigation' : undefined;
}

/**
 * Notices that the page has set out for somewhere. Chrome tells the worker too, but often only after the reply would have
 * gone, so the worker has to be told what to wait for.
 */
export function watchDepartures(signal: AbortSignal): () => Outcome['expects'] {
  const address = location.href;
  const options = { capture: true, signal };
  let starts: [Event, Outcome['expects']][] = [];

  const onClick = (event: MouseEvent): void => {
    const link = event.composedPath().find((at) => at instanceof HTMLAnchorElement);
    if (link) starts.push([event, afterClick(event, link)]);
  };
  addEventListener('click', onClick, options);
  addEventListener('auxclick', onClick, options);

  const onSubmit = (event: SubmitEvent): void => {
    const setting = (name: string): string | null =>
      event.submitter?.getAttribute(`form${name}`) ?? Element.prototype.getAttribute.call(event.target, name);
    if (!event.isTrusted || setting('method') === 'dialog' || /^\s*javascript:/i.test(setting('action') ?? '')) return;
    const target = setting('target');
    if (opensTab(target)) starts.push([event, 'tab']);
    else if (!target || target.startsWith('_')) starts.push([event, 'navigation']);
  };
  addEventListener('submit', onSubmit, options);

  const onNavigate = (event: NavigateEvent): void => {
    const { destination, downloadRequest } = event;
    starts = starts.filter(([, kind]) => kind !== 'navigation');
    if (downloadRequest !== null) starts.push([event, 'download']);
    else if (!destination.sameDocument && /^https?:/.test(destination.url)) starts.push([event, 'navigation']);
  };
  navigation.addEventListener('navigate', onNavigate, options);
  // A router has taken the navigation over, so the document stays.
  const onStay = (): void => {
    if (navigation.transition) starts = starts.filter(([, kind]) => kind !== 'navigation');
  };
  navigation.addEventListener('currententrychange', onStay, options);

  return () =>
    starts.findLast(([event, kind]) => kind && !event.defaultPrevented)?.[1] ??
    (location.href === address || window !== top ? undefined : 'move');
}
