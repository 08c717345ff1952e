import { GenkanError, LIMITS, maskText, webOrigin } from '@genkan/core';
import type { Kit } from '../kit.js';
import { visible } from '../page/visible.js';

/** What may be said of a page: its address and title if its origin is approved, and otherwise that origin alone. */
export interface PageView {
  url: string;
  title?: string;
}

/** Shortens a text that has been masked already. Cutting first could leave a secret that no longer looks like one. */
export function cut(masked: string, chars: number): string {
  return masked.length > chars ? `${masked.slice(0, chars).toWellFormed()}…` : masked;
}

/** An address as an agent may see it. Of an unapproved one that is the origin, or the scheme if it has no origin. */
export function showUrl(kit: Pick<Kit, 'levelOf' | 'secrets'>, address: string): string {
  const origin = webOrigin(address);
  if (!origin) return !address || address === 'about:blank' ? 'about:blank' : `${address.split(':', 1)[0]}:`;
  if (!kit.levelOf(origin)) return origin;
  const { pathname, search, hash } = new URL(address);
  return cut(maskText(origin + pathname + search + hash, kit.secrets()), LIMITS.urlChars);
}

/** A tab as an agent may see it. */
export function showPage(kit: Pick<Kit, 'levelOf' | 'secrets'>, tab: { url?: string; title?: string }): PageView {
  const url = showUrl(kit, tab.url ?? '');
  if (!kit.levelOf(webOrigin(tab.url))) return { url };
  return { url, title: cut(maskText(visible(tab.title ?? ''), kit.secrets()), LIMITS.titleChars) };
}

/** `https://example.com/a "Title"`, or `https://example.com (not approved)`. */
export function pageLine({ url, title }: PageView): string {
  if (title !== undefined) return `${url} ${JSON.stringify(title)}`;
  return webOrigin(url) ? `${url} (not approved)` : url;
}

/** The refusal for a navigation that was stopped on its way to an unapproved origin. */
export function blockedError(tabId: number, origin: string): GenkanError {
  return new GenkanError(
    'SITE_NOT_ALLOWED',
    `Tab ${tabId} was stopped on its way to ${origin}, which is not approved.`,
    'Use page_reload to ask the person for that site, user_ask if it is a sign-in, or page_back.',
  );
}
