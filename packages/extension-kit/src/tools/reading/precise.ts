import { browserTool } from '@genkan/core';
import { type Cdp, debuggerService } from '../../debugger/debugger.js';
import { topFrame } from '../../frames/index.js';
import { implement } from '../../gate/tool.js';
import { CONTROL_ROLES } from '../../page/roles.js';
import { TAB_NEEDS } from '../needs.js';
import { readWhole } from './document.js';
import { paged } from './paging.js';

interface AxNode {
  ignored: boolean;
  backendDOMNodeId?: number;
  role?: { value?: string };
  name?: { value?: string };
}

/** How many nodes are named to the engine in one command. */
const CHUNK = 500;

const ANNOUNCE = `function (type, controls, ...nodes) {
  nodes.forEach((node, index) => node?.dispatchEvent(new CustomEvent(type, { detail: controls[index] })));
}`;

/** Tells the engine the role and name that Chrome gives each control of the top document. */
async function announceControls(cdp: Cdp, token: string): Promise<void> {
  const [{ nodes }, { frameTree }] = await Promise.all([
    cdp.send<{ nodes: AxNode[] }>('Accessibility.getFullAXTree'),
    cdp.send<{ frameTree: { frame: { id: string } } }>('Page.getFrameTree'),
  ]);
  const { executionContextId } = await cdp.send<{ executionContextId: number }>('Page.createIsolatedWorld', {
    frameId: frameTree.frame.id,
    worldName: 'genkan-precise',
  });
  const objectOf = ({ backendDOMNodeId: backendNodeId }: AxNode): Promise<{ objectId?: string }> =>
    cdp
      .send<{ object: { objectId?: string } }>('DOM.resolveNode', {
        backendNodeId,
        executionContextId,
        objectGroup: token,
      })
      // A node can be gone by now.
      .then(
        ({ object }) => ({ objectId: object.objectId }),
        () => ({}),
      );

  const controls = nodes.filter((node) => !node.ignored && CONTROL_ROLES.has(node.role?.value ?? ''));
  for (let from = 0; from < controls.length; from += CHUNK) {
    const chunk = controls.slice(from, from + CHUNK);
    const details = chunk.map(({ role, name }) =>
      JSON.stringify({ role: role?.value, name: name?.value?.trim() ?? '' }),
    );
    await cdp.send('Runtime.callFunctionOn', {
      functionDeclaration: ANNOUNCE,
      executionContextId,
      arguments: [{ value: token }, { value: details }, ...(await Promise.all(chunk.map(objectOf)))],
    });
  }
  await cdp.send('Runtime.releaseObjectGroup', { objectGroup: token });
}

// Chrome's tree holds invisible text and revealed passwords. So it supplies the controls, and the engine's walk the rest.
export const pageSnapshotPrecise = implement(
  browserTool('page_snapshot_precise'),
  ({ kit, session, tab, page, signal, input: { ref, selector, controlsOnly, ...budget } }) =>
    paged(page, budget, async () => {
      const token = crypto.randomUUID();
      await topFrame(page).call('listenForPrecise', { token });
      await kit.use(debuggerService).use(session, tab, (cdp) => announceControls(cdp, token), signal);
      return readWhole(page, { format: 'snapshot', ref, selector, controlsOnly, precise: token });
    }),
  TAB_NEEDS,
);
