import { GenkanError, LANGUAGES } from '@genkan/core';
import { type ControlOp, presenceActSchema } from '@genkan/core/protocol';
import { z } from 'zod';
import type { Runtime } from '../runtime.js';
import { tabsService } from '../tabs/tabs.js';
import { isApproval, type Prompt } from './prompt-queue.js';
import type { ScreenHandlers } from './router.js';
import { type Choice, SCREEN_CONTROLS } from './screens.js';

async function readPickedFile({ name, url }: { name: string; url: string }): Promise<File> {
  if (!url.startsWith(`blob:${location.origin}/`))
    throw new GenkanError('INVALID_ARGUMENT', 'That is not a file picked in this window.', 'Pick it again.');
  const blob = await (await fetch(url)).blob();
  return new File([blob], name, { type: blob.type });
}

/** What each request of a screen does. The router has checked that it comes from one. */
export function createScreenHandlers(runtime: Runtime): ScreenHandlers {
  const { store, link, port, sites, grants, prompts, windows, kit } = runtime;

  const promptOf = async (id: string, choice: Choice, sender: chrome.runtime.MessageSender): Promise<Prompt> => {
    const prompt = (await windows.promptIn(sender.tab?.windowId)) === id ? prompts.shown(id) : undefined;
    if (!prompt?.request.view.choices.includes(choice))
      throw new GenkanError('USER_DENIED', 'This prompt is no longer open.', 'Close this window.');
    return prompt;
  };

  const passedOn = Object.fromEntries(
    SCREEN_CONTROLS.map((op) => [op, (params: never) => port.control(op as ControlOp, params)]),
  );

  return {
    ...(passedOn as Record<(typeof SCREEN_CONTROLS)[number], (params: object) => Promise<never>>),
    async client_revoke({ id }) {
      // Here first, so that it holds even if the host cannot be told.
      await Promise.all([
        store.update({ clients: store.state.clients.filter((client) => client !== id) }),
        port.control('client_revoke', { id }),
      ]);
    },
    async pin({ keyId }) {
      await link.pin(keyId);
      runtime.audit({ kind: 'host_pinned', auth: 'confirm_window' });
    },
    unpin: () => link.unpin(),
    reconnect: async () => (link.verified ? undefined : port.restart()),
    stop: () => link.stop(),
    presence_begin: ({ act }) => grants.begin(presenceActSchema.parse(act)),
    presence_finish: (answer) => grants.finish(answer),
    async site_set({ origin, level }) {
      await sites.set(origin, z.enum(['read', 'ask']).nullable().parse(level));
      runtime.audit({ kind: 'site_changed', origin, outcome: level ?? 'forgotten' });
    },
    async grants_accept({ digest }) {
      await grants.acceptPending(digest);
      runtime.audit({ kind: 'grant_accepted', auth: 'confirm_window' });
    },
    async client_accept({ id }) {
      await runtime.approvals.acceptClient(id);
      runtime.audit({
        kind: 'grant_accepted',
        client: link.verified?.host.clients.find((client) => client.id === id)?.name,
        auth: 'confirm_window',
      });
    },
    take_back: ({ tabId }) => kit.use(tabsService).release(tabId),
    async lang_set(params) {
      const language = z.enum(LANGUAGES).parse(params.language);
      await Promise.all([store.update({ language }), link.verified && port.control('lang_set', { language })]);
    },
    ring_read: () => store.ring(),
    async prompt_begin({ id, choice }, sender) {
      const { request } = await promptOf(id, choice, sender);
      const act = isApproval({ choice }) ? request.presence?.(choice) : undefined;
      return act ? grants.begin(act) : null;
    },
    async prompt_answer({ id, choice, presence, file }, sender) {
      const prompt = await promptOf(id, choice, sender);
      if (choice === 'stop') return link.stop();
      if (!isApproval({ choice })) return prompts.settle(prompt, { choice });
      const { request } = prompt;
      if (request.view.pickFile && !file)
        throw new GenkanError('INVALID_ARGUMENT', 'No file was picked.', 'Pick one first.');
      const picked = request.view.pickFile && file ? await readPickedFile(file) : undefined;
      const act = request.presence?.(choice);
      let auth = 'confirm_window';
      try {
        if (act) ({ auth } = await grants.finish(presence ?? { requestId: '' }, act));
      } catch (error) {
        // A refused proof ends a critical call. It never falls back to a click.
        if (request.view.kind === 'presence') prompts.settle(prompt, { choice: 'deny' });
        throw error;
      }
      await request.apply?.(choice);
      prompts.settle(prompt, { choice, auth, file: picked });
    },
  };
}
