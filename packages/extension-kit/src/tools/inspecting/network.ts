import { browserTool, maskText, webOrigin } from '@genkan/core';
import { implement } from '../../gate/tool.js';
import { requestsService, type TabRequest } from '../../tabs/requests.js';
import { TAB_NEEDS } from '../needs.js';
import { lastLines } from './lines.js';

const TYPE_NAMES: Record<string, string> = { main_frame: 'document', sub_frame: 'frame', xmlhttprequest: 'fetch' };

function requestLine({ method, url, type, status, error, startedAt, endedAt }: TabRequest): string {
  const time = endedAt === undefined ? 'pending' : `${Math.round(endedAt - startedAt)}ms`;
  return [method, url, status, error, TYPE_NAMES[type] ?? type, time].filter(Boolean).join(' ');
}

export const networkGet = implement(
  browserTool('network_get'),
  ({ kit, input, tab }) => {
    // An address is the work of the origin that asked for it, as much as of the one that it names.
    const isApproved = ({ url, initiator }: TabRequest): boolean =>
      [url, webOrigin(initiator) ?? url].every((address) => kit.levelOf(webOrigin(address)));
    const lines = kit
      .use(requestsService)
      .of(tab.id)
      .filter((request) => isApproved(request) && !request.url.endsWith('/favicon.ico'))
      .map((request) => maskText(requestLine(request), kit.secrets()));
    const none =
      lines.length > 0 ? 'No request matches.' : 'No requests to approved sites since you first used this tab.';
    return { text: lastLines(lines, input, 'filter or limit') || none };
  },
  TAB_NEEDS,
);
